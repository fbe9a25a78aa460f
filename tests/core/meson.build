# Each name is a program of test-NAME.c.
core_tests = [
  'analysis',
  'bookmarks',
  'cache',
  'ctf-files',
  'cursor',
  'filter',
  'live',
  'properties',
  'replay',
  'rows',
  'states',
  'store',
  'text',
]

foreach name : core_tests
  test(name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: support_dep),
    env: {
      'G_TEST_SRCDIR': meson.current_source_dir(),
      'G_TEST_BUILDDIR': meson.current_build_dir(),
      'WEFT_SOURCE_ROOT': meson.project_source_root(),
    },
    protocol: 'tap',
    suite: 'core',
    timeout: 600,
  )
endforeach
