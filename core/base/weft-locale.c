#include "config.h"

#include "core/base/weft-locale.h"

#include <glib.h>
#include <libintl.h>
#include <locale.h>

#include "core/base/weft-build-folder.h"

void
weft_locale_init (void)
{
  g_autofree char *built = weft_build_folder_find ("po");

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, built != NULL ? built : WEFT_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  /* GLib sets up its locale for numbers at the first one. A thread that has to wait for that may
   * get EAGAIN in errno, which g_ascii_string_to_unsigned() takes for a bad number. */
  g_ascii_strtoull ("0", NULL, 10);
}
