core_sources += files(
  'weft-merge.c',
  'weft-scan.c',
)
