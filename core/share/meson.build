core_sources += files(
  'weft-ctf-describe.c',
  'weft-ctf-fields.c',
  'weft-ctf-writer.c',
  'weft-cut-files.c',
  'weft-cut.c',
  'weft-html-report.c',
  'weft-look-back.c',
  'weft-picture.c',
  'weft-preview.c',
  'weft-segments.c',
  'weft-sync.c',
)
