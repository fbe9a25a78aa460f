core_sources += files(
  'weft-live.c',
  'weft-receive-session.c',
  'weft-receive-stream.c',
  'weft-relay-url.c',
  'weft-relay.c',
  'weft-spool.c',
  'weft-watch.c',
)
