ui_sources += files(
  'weft-export-form.c',
  'weft-export-request.c',
)
