test('install', find_program('/usr/bin/python3', 'python3'),
  args: ['-B', files('test_install.py')],
  env: {'WEFT_BUILD': meson.project_build_root()},
  suite: 'data',
  timeout: 300,
)

if get_option('window')
  test('wayland', find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_wayland.py')],
    env: {'WEFT': weft.full_path()},
    depends: weft,
    suite: 'data',
    timeout: 300,
  )
endif
