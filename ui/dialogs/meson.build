ui_sources += files(
  'weft-export-dialog.c',
  'weft-export-form.c',
  'weft-export-request.c',
)
