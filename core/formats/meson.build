core_sources += files('weft-archive.c')
