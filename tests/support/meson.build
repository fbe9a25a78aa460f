sanitizer_sources = []
if get_option('b_sanitize') == 'thread'
  sanitizer_sources = files('weft-tsan.c')
elif get_option('b_sanitize').contains('address')
  sanitizer_sources = files('weft-asan.c')
endif

support_dep = declare_dependency(
  link_with: static_library('weft-test-support',
    'weft-scenario.c',
    'weft-scenario-schedule.c',
    dependencies: core_dep,
  ),
  sources: sanitizer_sources,
  include_directories: include_directories('.'),
  dependencies: core_dep,
)
