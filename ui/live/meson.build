ui_sources += files(
  'weft-connect-dialog.c',
  'weft-live-bar.c',
  'weft-live-feed.c',
)
