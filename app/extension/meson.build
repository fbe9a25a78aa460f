weft_sqlite = shared_module('weft-sqlite', 'main.c', sql_table_sources,
  c_args: '-DWEFT_SQL_EXTENSION',
  dependencies: [core_dep, sqlite_dep.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
  # GLib keeps pointers into it for as long as the process lives.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  install: true,
)
