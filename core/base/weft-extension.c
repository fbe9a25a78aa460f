#include "core/base/weft-extension.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"

gboolean
weft_extension_check (const char *path, GError **error)
{
  static const char *const foreign[] = { "parquet", "arrow", "feather", "avro", "orc", "h5",
                                         "hdf5",    "npy",   "pkl",     "xlsx", "xls", "ods",
                                         "docx",    "odt",   "pdf",     "png",  "svg", "xml",
                                         "duckdb",  "zip",   "tar",     "tgz",  "gz",  "bz2",
                                         "xz",      "zst",   "7z",      "tsv",  "db" };
  const char *dot = strrchr (path, '.');

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  for (guint i = 0; dot != NULL && i < G_N_ELEMENTS (foreign); i++)
    if (g_ascii_strcasecmp (dot + 1, foreign[i]) == 0)
      {
        g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                     _ ("This cannot be written as “%s”; end the name in .csv or .jsonl"), dot);
        return FALSE;
      }
  return TRUE;
}
