ui_sources += files(
  'weft-bookmark-view.c',
  'weft-clocks-box.c',
  'weft-lane-editor.c',
  'weft-lanes-dialog.c',
  'weft-share-dialog.c',
)
