subdir('cli')
weft_cli = executable('weft-cli', cli_sources, dependencies: core_dep, install: true)
