core_sources += files(
  'weft-instances.c',
  'weft-latency.c',
  'weft-quantiles.c',
  'weft-ranking.c',
)
