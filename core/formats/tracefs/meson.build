core_sources += files(
  'weft-kallsyms.c',
  'weft-tracefs-events.c',
  'weft-tracefs-fields.c',
  'weft-tracefs-input.c',
  'weft-tracefs-print.c',
  'weft-tracefs-printk.c',
)
