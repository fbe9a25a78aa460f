test('install', find_program('/usr/bin/python3', 'python3'),
  args: ['-B', files('test_install.py')],
  env: {'WEFT_BUILD': meson.project_build_root()},
  suite: 'data',
  timeout: 300,
)
