core_sources += files(
  'weft-comparison.c',
  'weft-field-path.c',
  'weft-filter-clause.c',
  'weft-filter-completion.c',
  'weft-filter-syntax.c',
  'weft-filter.c',
  'weft-gate.c',
  'weft-lane-clause.c',
  'weft-literal.c',
)
core_sources += [
  bison.process('weft-filter-parser.y'),
  flex.process('weft-filter-lexer.l'),
]
