programs = {'weft-cli': weft_cli}
if is_variable('weft')
  programs += {'weft': weft}
endif

manuals = []
foreach name, program : programs
  install_data('weft.bash', rename: name,
               install_dir: get_option('datadir') / 'bash-completion/completions')
  if meson.can_run_host_binaries()
    manuals += custom_target(
      input: name + '.1.in',
      output: name + '.1',
      command: [find_program('../../build-aux/make-manual'), '@INPUT@', program,
                meson.project_version()],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endif
endforeach
