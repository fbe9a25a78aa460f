core_sources += files(
  'weft-catalog.c',
  'weft-dialect-read.c',
  'weft-dialect.c',
  'weft-model.c',
  'weft-scheduler.c',
  'weft-switch-finder.c',
  'weft-tracers.c',
)
