core_sources += files(
  'weft-archive.c',
  'weft-arrange-machines.c',
  'weft-arrange-names.c',
  'weft-arrange-succession.c',
  'weft-arrange-times.c',
  'weft-discover.c',
  'weft-foreign.c',
  'weft-open.c',
)
