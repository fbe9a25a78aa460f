cli_sources = files(
  'main.c',
  'weft-cli-arguments.c',
  'weft-cli.c',
  'weft-command-bookmark.c',
  'weft-command-check.c',
  'weft-command-export.c',
  'weft-command-info.c',
  'weft-command-states.c',
  'weft-console.c',
  'weft-matches.c',
  'weft-signals.c',
)
