# Each name is a script of test_NAME.py.
cli_tests = [
  'analysis',
  'answers',
  'bookmarks',
  'commands',
  'export',
  'filters',
  'findings',
  'follow',
  'harm',
  'lttng',
  'perf',
  'profile',
  'relay',
  'report',
  'resources',
  'rules',
  'spans',
  'sql',
  'symbols',
  'sync',
  'tables',
  'truth',
  'bystanders',
]

foreach name : cli_tests
  test('cli-' + name, find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_' + name + '.py')],
    env: {'WEFT_CLI': weft_cli.full_path(), 'WEFT_SQLITE': weft_sqlite.full_path()},
    depends: [weft_cli, weft_sqlite],
    suite: 'cli',
    timeout: 600,
  )
endforeach
