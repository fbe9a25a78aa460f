core_sources += files(
  'weft-question.c',
  'weft-report.c',
)
