core_sources += files(
  'weft-inspector.c',
  'weft-intervals.c',
)
