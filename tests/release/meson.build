test('release-contract', find_program('/usr/bin/python3', 'python3'),
  args: ['-B', files('test_contract.py')],
  env: {'WEFT_CLI': weft_cli.full_path(), 'PYTHONPATH': meson.current_source_dir() / '../cli'},
  depends: weft_cli,
  suite: 'cli',
  timeout: 600,
)

if get_option('window')
  test('release-state', find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_state.py')],
    env: {
      'WEFT_BUILD': meson.project_build_root(),
      'PYTHONPATH': meson.current_source_dir() / '../window',
    },
    depends: weft,
    suite: 'window',
    timeout: 600,
  )
endif
