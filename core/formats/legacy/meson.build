core_sources += files('weft-blocks.c', 'weft-legacy.c')
