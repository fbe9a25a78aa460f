core_sources += files(
  'weft-file.c',
  'weft-info.c',
  'weft-trace.c',
)
