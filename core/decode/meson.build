core_sources += files(
  'weft-compiler.c',
  'weft-decoder.c',
  'weft-log-level.c',
  'weft-program.c',
  'weft-read-buffer.c',
  'weft-value-reader.c',
  'weft-value.c',
)
