window_sources = files(
  'main.c',
  'weft-application.c',
  'weft-save-image.c',
)
