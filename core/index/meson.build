core_sources += files(
  'weft-chunks.c',
  'weft-extractor.c',
  'weft-index-cache.c',
  'weft-index-catalog.c',
  'weft-index-pass.c',
  'weft-index-preview.c',
  'weft-index.c',
  'weft-inspector.c',
  'weft-lanes.c',
)
