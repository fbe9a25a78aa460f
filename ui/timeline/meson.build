ui_sources += files(
  'weft-lane.c',
  'weft-overlay.c',
  'weft-tile-source.c',
)
