core_sources += files(
  'weft-cache-dir.c',
  'weft-diagnostics.c',
  'weft-error.c',
  'weft-parallel.c',
)
