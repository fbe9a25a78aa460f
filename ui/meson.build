ui_deps = [
  core_dep,
  dependency('gtk4', version: '>= 4.8'),
  dependency('libadwaita-1', version: '>= 1.2'),
]

ui_sources = files(
  'weft-bookmark-model.c',
  'weft-commands.c',
  'weft-describe.c',
  'weft-file-chooser.c',
  'weft-focus.c',
  'weft-indexer.c',
  'weft-job.c',
  'weft-matches.c',
  'weft-menu.c',
  'weft-palette.c',
  'weft-selection.c',
  'weft-session.c',
  'weft-view-actions.c',
  'weft-viewport.c',
)

subdir('events')
subdir('panels')
subdir('analysis')
subdir('dialogs')
subdir('live')
subdir('timeline')
subdir('window')

ui_include = include_directories('.')
ui_library = static_library('weft-ui', ui_sources,
  include_directories: ui_include,
  dependencies: ui_deps,
)
ui_dep = declare_dependency(
  link_with: ui_library,
  include_directories: ui_include,
  dependencies: ui_deps,
)
