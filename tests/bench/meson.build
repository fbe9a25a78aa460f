executable('weft-generate', 'weft-generate.c', dependencies: support_dep)
executable('weft-ask', 'weft-ask.c', dependencies: core_dep)
