demo_archive = files('demo/priority-inversion.tar.xz')
install_data(demo_archive, install_dir: get_option('datadir') / 'weft')

if get_option('window')
  # For running from the build folder.
  demo_copy = import('fs').copyfile(demo_archive)
  subdir('settings')
endif
