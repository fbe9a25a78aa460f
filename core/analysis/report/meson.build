core_sources += files(
  'weft-question.c',
  'weft-report-cache.c',
  'weft-report.c',
)
