foreach name : ['archives', 'ctf_draft', 'family', 'ltt2003', 'lttng0', 'packed', 'samples']
  test('legacy-' + name, find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_' + name + '.py')],
    env: {'WEFT_CLI': weft_cli.full_path()},
    depends: weft_cli,
    suite: 'legacy',
    timeout: 600,
  )
endforeach
