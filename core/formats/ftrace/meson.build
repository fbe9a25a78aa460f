core_sources += files(
  'weft-dat-expand.c',
  'weft-dat-header.c',
  'weft-dat-pages.c',
  'weft-dat-survey.c',
  'weft-dat.c',
  'weft-ftrace-body.c',
  'weft-ftrace-graph.c',
  'weft-ftrace-line.c',
  'weft-ftrace-spool.c',
  'weft-ftrace-text.c',
  'weft-ftrace.c',
)
