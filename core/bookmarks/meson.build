core_sources += files(
  'weft-bookmark-file.c',
  'weft-bookmark-layers.c',
  'weft-bookmark-list.c',
  'weft-bookmarks.c',
  'weft-location.c',
)
