core_sources += files(
  'weft-ctf-draft.c',
  'weft-draft-schema.c',
  'weft-draft-syntax.c',
  'weft-draft-types.c',
)
core_sources += [
  bison.process('weft-draft-parser.y'),
  flex.process('weft-draft-scanner.l'),
]
