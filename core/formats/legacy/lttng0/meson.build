core_sources += files(
  'weft-lttng0-layout.c',
  'weft-lttng0-marker.c',
  'weft-lttng0.c',
)
