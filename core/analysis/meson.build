core_sources += files(
  'weft-baseline.c',
  'weft-statistics.c',
)
subdir('causes')
subdir('latency')
subdir('report')
subdir('tracks')
