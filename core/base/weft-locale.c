#include "config.h"

#include "base/weft-locale.h"

#include <glib.h>
#include <libintl.h>
#include <locale.h>

/* The programs are built in app/, beside po/ and meson's own folder. */
static char *
find_built_translations (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *build = program != NULL ? g_canonicalize_filename ("../..", program) : NULL;
  g_autofree char *marker = build != NULL ? g_build_filename (build, "meson-info", NULL) : NULL;

  return marker != NULL && g_file_test (marker, G_FILE_TEST_IS_DIR)
             ? g_build_filename (build, "po", NULL)
             : NULL;
}

void
weft_locale_init (void)
{
  g_autofree char *built = find_built_translations ();

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, built != NULL ? built : WEFT_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
