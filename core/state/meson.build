core_sources += files(
  'weft-catalog.c',
  'weft-dialect-read.c',
  'weft-dialect.c',
  'weft-lane-reader.c',
  'weft-model.c',
  'weft-names.c',
  'weft-scheduler.c',
  'weft-store.c',
  'weft-switch-finder.c',
  'weft-tracers.c',
)
