core_sources += files(
  'weft-counter.c',
  'weft-rule-lanes.c',
  'weft-span-names.c',
  'weft-span-pairs.c',
  'weft-span-probes.c',
  'weft-spans.c',
  'weft-symbols.c',
  'weft-track-reports.c',
  'weft-tracks.c',
)
