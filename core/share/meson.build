core_sources += files(
  'weft-segments.c',
  'weft-sync.c',
)
