core_sources += files(
  'weft-file.c',
  'weft-trace.c',
)
