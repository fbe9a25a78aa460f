subdir('support')
subdir('core')
subdir('bench')
if get_option('window')
  subdir('ui')
endif
subdir('legacy')
subdir('install')
