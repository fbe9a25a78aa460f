core_sources += files(
  'weft-schema.c',
  'weft-type.c',
)
