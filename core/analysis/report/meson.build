core_sources += files(
  'weft-report.c',
)
