demo_archive = files('demo/priority-inversion.tar.xz')
install_data(demo_archive, install_dir: get_option('datadir') / 'weft')
