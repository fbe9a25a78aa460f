core_sources += files(
  'weft-export-events.c',
  'weft-export-states.c',
  'weft-line-format.c',
  'weft-report-writer.c',
  'weft-table.c',
  'weft-value-text.c',
  'weft-workbook.c',
)
