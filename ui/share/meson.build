ui_sources += files(
  'weft-lane-editor.c',
  'weft-lanes-dialog.c',
)
