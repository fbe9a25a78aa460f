core_sources += files(
  'weft-compiler.c',
  'weft-cursor.c',
  'weft-decoder.c',
  'weft-event.c',
  'weft-program.c',
  'weft-value-reader.c',
  'weft-value.c',
  'weft-window.c',
)
