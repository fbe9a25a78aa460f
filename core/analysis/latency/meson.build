core_sources += files(
  'weft-cycles.c',
  'weft-instances.c',
  'weft-latency.c',
  'weft-quantiles.c',
  'weft-ranking.c',
  'weft-scatter.c',
)
