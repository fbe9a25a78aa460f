core_sources += files(
  'weft-archive.c',
  'weft-arrange-machines.c',
  'weft-arrange-names.c',
  'weft-arrange-succession.c',
  'weft-arrange-times.c',
  'weft-discover.c',
  'weft-loader.c',
  'weft-offset.c',
  'weft-open.c',
  'weft-packing.c',
)
subdir('ctf-draft')
subdir('legacy')
subdir('ltt2003')
subdir('lttng0')
subdir('ctf')
