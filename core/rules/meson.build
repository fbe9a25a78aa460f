core_sources += files(
  'weft-datum.c',
  'weft-rule-engine.c',
  'weft-rule-facts.c',
  'weft-rule-reader.c',
  'weft-rules-edit.c',
  'weft-rules.c',
)
core_sources += [
  bison.process('weft-rules-parser.y'),
  flex.process('weft-rules-lexer.l'),
]
