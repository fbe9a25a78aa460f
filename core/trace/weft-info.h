/* Files that users keep in `info` beside a trace. */
#pragma once

#include "core/trace/weft-trace.h"

/* The places where `name` may be, most specific to what was opened first: beside each path that the
 * user gave, beside each trace within them, and in the session folder above. They need not exist.
 */
GStrv weft_info_list_paths (const WeftTrace *trace, const char *name);

/* If `root` is a link to an archive, the place of `name` beside the archive itself; else NULL. */
char *weft_info_find_linked (const WeftRoot *root, const char *name);
