# Each name is a module test_NAME.py, which drives weft-cli over traces that it writes.
foreach name : ['cut', 'limits', 'metadata', 'round_trip', 'salvage', 'samples', 'streams']
  test('ctf-' + name.replace('_', '-'),
    find_program('/usr/bin/python3', 'python3'),
    args: ['-B', '-m', 'unittest', '-v', 'test_' + name],
    depends: weft_cli,
    env: {
      'WEFT_CLI': weft_cli.full_path(),
      'WEFT_SANITIZED': get_option('b_sanitize') == 'none' ? '' : '1',
    },
    workdir: meson.current_source_dir(),
    suite: 'ctf',
    timeout: 900,
  )
endforeach
