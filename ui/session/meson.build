ui_sources += files(
  'weft-bookmark-model.c',
  'weft-commands.c',
  'weft-describe.c',
  'weft-findings-model.c',
  'weft-indexer.c',
  'weft-job.c',
  'weft-matches.c',
  'weft-selection.c',
  'weft-session.c',
  'weft-viewport.c',
)
