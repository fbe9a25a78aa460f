core_sources += files(
  'weft-catalog.c',
  'weft-dialect-read.c',
  'weft-dialect.c',
  'weft-interrupts.c',
  'weft-lives.c',
  'weft-model.c',
  'weft-moment.c',
  'weft-scheduler.c',
  'weft-switch-finder.c',
  'weft-switches.c',
  'weft-tracers.c',
  'weft-waits.c',
)
