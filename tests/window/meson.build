window_tests = [
  'investigation',
  'events',
  'findings',
  'handing_over',
  'investigations',
  'lanes',
  'layout',
  'live',
  'mishaps',
  'navigation',
  'newcomer',
  'opening',
  'profile',
  'query',
  'random',
  'resources',
  'spans',
]

foreach name : window_tests
  test('window-' + name, find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_' + name + '.py')],
    env: {'WEFT_BUILD': meson.project_build_root()},
    depends: [weft, weft_cli],
    suite: 'window',
    timeout: 900,
  )
endforeach
