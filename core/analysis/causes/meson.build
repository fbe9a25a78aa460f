core_sources += files(
  'weft-budget.c',
  'weft-cause-reports.c',
  'weft-wakeups.c',
  'weft-why-cpu.c',
  'weft-why-text.c',
  'weft-why-wakers.c',
  'weft-why.c',
)
