core_sources += files(
  'weft-loader.c',
  'weft-offset.c',
  'weft-packet-coding.c',
)
subdir('ctf')
subdir('ctf-draft')
subdir('ftrace')
subdir('legacy')
subdir('ltt2003')
subdir('lttng0')
subdir('open')
subdir('perf')
subdir('tracefs')
