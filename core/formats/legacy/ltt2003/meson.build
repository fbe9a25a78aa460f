core_sources += files(
  'weft-ltt2003-blocks.c',
  'weft-ltt2003-facility.c',
  'weft-ltt2003.c',
)
