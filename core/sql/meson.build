# These call SQLite, and so are compiled again for the loadable extension, to call its host's.
sql_table_sources = files(
  'weft-percentile.c',
  'weft-sql-module.c',
  'weft-sql-row.c',
  'weft-sql-tables.c',
)

core_sources += sql_table_sources + files(
  'weft-event-scan.c',
  'weft-event-tables.c',
  'weft-report-tables.c',
  'weft-sql-connection.c',
  'weft-sql-export.c',
  'weft-sql-feed.c',
  'weft-sql-lookup.c',
  'weft-sql-query.c',
  'weft-sql-text.c',
)
