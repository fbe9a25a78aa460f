subdir('cli')
weft_cli = executable('weft-cli', cli_sources, dependencies: core_dep, install: true)

subdir('extension')

if get_option('window')
  subdir('window')
  weft = executable('weft', window_sources, resources, dependencies: ui_dep, install: true)
endif
