core_sources += files(
  'weft-lane-reader.c',
  'weft-names.c',
  'weft-store.c',
)
