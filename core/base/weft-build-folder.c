#include "core/base/weft-build-folder.h"

char *
weft_build_folder_find (const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = program ? g_canonicalize_filename ("../..", program) : NULL;
  g_autofree char *marker = folder ? g_build_filename (folder, "meson-info", NULL) : NULL;

  return marker && g_file_test (marker, G_FILE_TEST_IS_DIR) ? g_build_filename (folder, name, NULL)
                                                            : NULL;
}
