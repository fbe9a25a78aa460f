weft_print = executable('weft-print', 'weft-print.c', dependencies: core_dep)

foreach name : ['dat', 'files', 'text']
  test('ftrace-' + name, find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_' + name + '.py')],
    env: {
      'PYTHONPATH': meson.current_source_dir() / '../legacy',
      'WEFT_CLI': weft_cli.full_path(),
      'WEFT_PRINT': weft_print.full_path(),
    },
    depends: [weft_cli, weft_print],
    suite: 'ftrace',
    timeout: 600,
  )
endforeach
