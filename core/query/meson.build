core_sources += files(
  'weft-activity.c',
  'weft-intervals.c',
  'weft-row-page.c',
  'weft-row-scan.c',
  'weft-row-walk.c',
  'weft-rows.c',
  'weft-runs.c',
  'weft-scope.c',
  'weft-sums.c',
  'weft-tally.c',
  'weft-threads.c',
  'weft-tiles.c',
)
