core_sources += files(
  'weft-perf-copy.c',
  'weft-perf-events.c',
  'weft-perf-header.c',
  'weft-perf-import.c',
  'weft-perf-records.c',
  'weft-perf-schema.c',
  'weft-perf-sorter.c',
  'weft-perf.c',
)
