core_sources += files(
  'weft-datum.c',
  'weft-rule-facts.c',
  'weft-rule-machine.c',
  'weft-rule-reader.c',
  'weft-rules.c',
)
core_sources += [flex.process('weft-rules-lexer.l'), bison.process('weft-rules-parser.y')]
