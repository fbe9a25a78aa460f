demo_archive = files('demo/priority-inversion.tar.xz')
install_data(demo_archive, install_dir: get_option('datadir') / 'weft')

if get_option('window')
  # For running from the build folder.
  configure_file(input: demo_archive, output: '@PLAINNAME@', copy: true)
  subdir('settings')
endif
