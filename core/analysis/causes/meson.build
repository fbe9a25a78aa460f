core_sources += files(
  'weft-wakeups.c',
  'weft-why-text.c',
  'weft-why.c',
)
