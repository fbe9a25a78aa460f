ui_sources += files(
  'weft-finder.c',
  'weft-memory.c',
  'weft-offers.c',
  'weft-request.c',
  'weft-toasts.c',
  'weft-trace-page.c',
  'weft-trace-status.c',
  'weft-welcome.c',
  'weft-window-actions.c',
  'weft-window-leave.c',
  'weft-window-live.c',
  'weft-window.c',
)
