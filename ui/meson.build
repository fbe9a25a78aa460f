ui_deps = [
  core_dep,
  dependency('gtk4', version: '>= 4.8'),
  dependency('libadwaita-1', version: '>= 1.2'),
]

ui_sources = []

subdir('session')
subdir('widgets')
subdir('events')
subdir('panels')
subdir('analysis')
subdir('share')
subdir('dialogs')
subdir('live')
subdir('timeline')
subdir('window')

ui_library = static_library('weft-ui', ui_sources,
  dependencies: ui_deps,
)
ui_dep = declare_dependency(
  link_with: ui_library,
  dependencies: ui_deps,
)
