support_dep = declare_dependency(
  link_with: static_library('weft-test-support',
    'weft-scenario.c',
    'weft-scenario-schedule.c',
    dependencies: core_dep,
  ),
  sources: get_option('b_sanitize') == 'thread' ? files('weft-tsan.c') : [],
  include_directories: include_directories('.'),
  dependencies: core_dep,
)
