project('weft', 'c',
  version: '2.0.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

app_id = 'org.weft.Weft'
cc = meson.get_compiler('c')
prefix = get_option('prefix')

config = configuration_data()
config.set_quoted('WEFT_APP_ID', app_id)
config.set_quoted('WEFT_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', 'weft')
config.set_quoted('WEFT_LOCALEDIR', prefix / get_option('localedir'))
config.set_quoted('WEFT_PKGDATADIR', prefix / get_option('datadir') / 'weft')
configure_file(output: 'config.h', configuration: config)

# Debian 12 is the floor: newer systems neither admit later calls nor warn about their substitutes.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="weft"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  language: 'c',
)

top_include = include_directories('.')

subdir('data')
subdir('core')
if get_option('window')
  subdir('resources')
  subdir('ui')
endif
subdir('app')
subdir('data/man')
if get_option('window')
  subdir('data/desktop')
endif
subdir('po')
if get_option('tests')
  subdir('tests')
endif
