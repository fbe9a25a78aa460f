core_sources += files(
  'weft-find-cpus.c',
  'weft-find-outliers.c',
  'weft-find-threads.c',
  'weft-finding.c',
  'weft-findings.c',
)
