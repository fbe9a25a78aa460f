core_sources += files(
  'weft-blocks.c',
  'weft-legacy.c',
)
subdir('ctf-draft')
subdir('ltt2003')
subdir('lttng0')
