ui_sources += files(
  'weft-bookmark-editor.c',
  'weft-bookmarks-panel.c',
  'weft-details-panel.c',
  'weft-details.c',
  'weft-findings-panel.c',
  'weft-plot-menu.c',
  'weft-sidebar.c',
  'weft-trace-panel.c',
  'weft-type-tree.c',
  'weft-types-panel.c',
)
