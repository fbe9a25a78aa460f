core_sources += files(
  'weft-output.c',
  'weft-table.c',
  'weft-value-text.c',
)
