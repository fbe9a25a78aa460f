/* Files that users keep in `info` beside a trace. */
#pragma once

#include "core/trace/weft-trace.h"

/* The places where `name` may be, most specific to what was opened first: beside each path that the
 * user gave, beside each trace within them, and in the session folder above. They need not exist.
 */
GStrv weft_info_list_paths (const WeftTrace *trace, const char *name);

/* If `root` is a link to an archive, the place of `name` beside the archive itself; else NULL. */
char *weft_info_find_linked (const WeftRoot *root, const char *name);

/* Whether the user would expect Weft to write to `path`, in a folder that may not exist yet. */
gboolean weft_info_is_writable (const char *path);
/* Where to save `name`, so that it comes first among those places: beside the trace, or in the
 * user's data folder if that place is read-only or `is_private` is set. */
char *weft_info_choose_path (const WeftTrace *trace, const char *name, gboolean is_private);
/* Replaces the file atomically, and creates its folder. */
gboolean weft_info_write (const char *path, const char *text, GError **error);
