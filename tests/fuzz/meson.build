fuzz_sources = files(
  'weft-fuzz-targets.c',
  'weft-fuzz-use.c',
)

test('fuzz-corpus',
  executable('test-fuzz-corpus', 'test-fuzz-corpus.c', fuzz_sources, dependencies: support_dep),
  env: {'G_TEST_SRCDIR': meson.current_source_dir()},
  protocol: 'tap',
  suite: 'core',
  timeout: 600,
)

# Needs clang; the script `run` sets that up.
executable('weft-fuzzer', 'weft-fuzzer.c', fuzz_sources,
  dependencies: support_dep,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
