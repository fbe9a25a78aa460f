# `build-aux/translations` keeps POTFILES and the catalogues up to date.
import('i18n').gettext('weft', preset: 'glib', args: ['--add-location=file'])

if get_option('tests')
  test('potfiles', find_program('../build-aux/translations'), args: ['check'], suite: 'po')
endif
