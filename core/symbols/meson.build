core_sources += files(
  'weft-short-name.c',
  'weft-symbol-file.c',
  'weft-symbols-choose.c',
  'weft-symbols.c',
)
