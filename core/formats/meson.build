core_sources += files(
  'weft-loader.c',
  'weft-offset.c',
  'weft-packet-coding.c',
)
subdir('ctf')
subdir('ftrace')
subdir('legacy')
subdir('open')
subdir('perf')
subdir('tracefs')
