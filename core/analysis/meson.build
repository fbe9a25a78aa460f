core_sources += files(
  'weft-baseline.c',
  'weft-state-report.c',
  'weft-statistics.c',
)
subdir('causes')
subdir('findings')
subdir('latency')
subdir('profile')
subdir('report')
subdir('resources')
subdir('tracks')
