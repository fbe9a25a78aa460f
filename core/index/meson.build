core_sources += files(
  'weft-chunks.c',
  'weft-extractor.c',
  'weft-index-catalog.c',
  'weft-index-preview.c',
  'weft-index.c',
  'weft-inspector.c',
  'weft-lanes.c',
  'weft-pass.c',
  'weft-rows-producer.c',
  'weft-section.c',
  'weft-states-producer.c',
  'weft-trace-digest.c',
)
