core_sources += files(
  'weft-error.c',
)
