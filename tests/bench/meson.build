executable('weft-generate', 'weft-generate.c', dependencies: support_dep)
