ui_sources += files(
  'weft-bookmark-view.c',
  'weft-lane-editor.c',
  'weft-lanes-dialog.c',
  'weft-share-dialog.c',
)
