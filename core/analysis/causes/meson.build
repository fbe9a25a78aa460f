core_sources += files(
  'weft-cause-reports.c',
  'weft-wakeups.c',
  'weft-why-text.c',
  'weft-why.c',
)
