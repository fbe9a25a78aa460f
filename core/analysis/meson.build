core_sources += files(
  'weft-listings.c',
  'weft-statistics.c',
)
subdir('causes')
subdir('latency')
subdir('report')
subdir('tracks')
