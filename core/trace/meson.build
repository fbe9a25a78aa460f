core_sources += files(
  'weft-advice.c',
  'weft-clock-file.c',
  'weft-cursor.c',
  'weft-event.c',
  'weft-gaps.c',
  'weft-info.c',
  'weft-trace.c',
)
