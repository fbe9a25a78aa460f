# Parsers are reentrant; `%option` and `%define` in each file say the rest.
flex = generator(find_program('flex'),
  output: ['@BASENAME@.c', '@BASENAME@.h'],
  arguments: ['--outfile=@OUTPUT0@', '--header-file=@OUTPUT1@', '@INPUT@'],
)
bison = generator(find_program('bison'),
  output: ['@BASENAME@.c', '@BASENAME@.h'],
  arguments: ['--output=@OUTPUT0@', '--defines=@OUTPUT1@', '@INPUT@'],
)

sqlite_dep = dependency('sqlite3', version: '>= 3.38')

core_sources = []
core_public_deps = [
  dependency('gio-unix-2.0', version: '>= 2.74'),
  cc.find_library('m', required: false),
]
core_private_deps = [
  dependency('gmodule-no-export-2.0'),
  dependency('icu-i18n'),
  dependency('icu-uc'),
  dependency('json-c'),
  dependency('libarchive'),
  dependency('libdw'),
  dependency('libtraceevent'),
  dependency('libxxhash'),
  dependency('libzstd'),
  dependency('zlib'),
  sqlite_dep,
]

subdir('base')
subdir('schema')
subdir('trace')
subdir('decode')
subdir('formats')
subdir('scan')
subdir('store')
subdir('symbols')
subdir('index')
subdir('state')
subdir('rules')
subdir('filter')
subdir('query')
subdir('analysis')
subdir('export')
subdir('bookmarks')
subdir('sql')
subdir('share')
subdir('live')

core_library = static_library('weft-core', core_sources,
  # Packing a cursor's stores into vectors delays the loads of the next event.
  c_args: cc.get_supported_arguments('-fno-tree-slp-vectorize'),
  include_directories: top_include,
  dependencies: core_public_deps + core_private_deps,
)
core_dep = declare_dependency(
  link_with: core_library,
  include_directories: top_include,
  dependencies: core_public_deps,
)
