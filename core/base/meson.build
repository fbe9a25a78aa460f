core_sources += files(
  'weft-cache-dir.c',
  'weft-diagnostics.c',
  'weft-error.c',
  'weft-locale.c',
  'weft-loose-xml-parse.c',
  'weft-loose-xml.c',
  'weft-pack.c',
  'weft-parallel.c',
  'weft-text-file.c',
  'weft-text.c',
  'weft-time-parse.c',
  'weft-time-text.c',
)
