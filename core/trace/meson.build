core_sources += files(
  'weft-advice.c',
  'weft-clock-file.c',
  'weft-cursor.c',
  'weft-event.c',
  'weft-info.c',
  'weft-trace.c',
)
