gnome = import('gnome')

install_data(app_id + '.gschema.xml', install_dir: get_option('datadir') / 'glib-2.0/schemas')
gnome.post_install(glib_compile_schemas: true)
# For running from the build folder.
gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')

if get_option('tests')
  test('glib-compile-schemas', find_program('glib-compile-schemas'),
    args: ['--strict', '--dry-run', meson.current_source_dir()],
    suite: 'data',
  )
endif
