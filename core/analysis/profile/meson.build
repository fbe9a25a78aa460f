core_sources += files(
  'weft-flames.c',
  'weft-profile-calls.c',
  'weft-profile-reports.c',
  'weft-profile-stacks.c',
  'weft-profile.c',
  'weft-stack-log.c',
  'weft-stack-probes.c',
  'weft-stacks.c',
)
