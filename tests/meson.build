subdir('support')
subdir('core')
subdir('ctf')
subdir('bench')
if get_option('window')
  subdir('ui')
endif
subdir('legacy')
subdir('install')
