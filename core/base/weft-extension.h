/* What a file's name promises. Any thread may call this. */
#pragma once

#include <glib.h>

/* For a name that chose none of a table's formats. Fails with WEFT_ERROR_USAGE if it promises
 * something other than plain text, as "x.parquet" does. */
gboolean weft_extension_check (const char *path, GError **error);
