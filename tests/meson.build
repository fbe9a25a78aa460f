subdir('support')
subdir('core')
subdir('bench')
