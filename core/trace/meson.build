core_sources += files(
  'weft-cursor.c',
  'weft-event.c',
  'weft-info.c',
  'weft-trace.c',
)
