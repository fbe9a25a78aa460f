# The window's parts that need no display. Each name is a program of test-NAME.c.
ui_tests = [
  'bookmark-model',
  'event-pager',
  'row-scroll',
  'type-tree',
]

foreach name : ui_tests
  test(name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [support_dep, ui_dep]),
    protocol: 'tap',
    suite: 'ui',
    timeout: 600,
  )
endforeach
