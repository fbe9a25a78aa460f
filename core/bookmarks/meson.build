core_sources += files(
  'weft-bookmark-event.c',
  'weft-bookmark-file.c',
  'weft-bookmark-layers.c',
  'weft-bookmark-list.c',
  'weft-bookmark-table.c',
  'weft-bookmarks.c',
  'weft-location.c',
  'weft-view.c',
)
