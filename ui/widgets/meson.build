ui_sources += files(
  'weft-fact-row.c',
  'weft-file-chooser.c',
  'weft-focus.c',
  'weft-menu.c',
  'weft-palette.c',
  'weft-prose.c',
  'weft-swatch.c',
  'weft-view-actions.c',
)
