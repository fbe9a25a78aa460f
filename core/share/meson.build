core_sources += files(
  'weft-html-report.c',
  'weft-picture.c',
  'weft-segments.c',
  'weft-sync.c',
)
