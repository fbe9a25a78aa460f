/* The files and folders of a cut. Private to cuts. Messages name only the cause, since the paths
 * are temporary ones. */
#pragma once

#include "core/base/weft-progress.h"

/* Sets a WEFT_ERROR_WRITE, and returns FALSE. */
gboolean weft_cut_fail (GError **error, int error_number);

/* `wanted`, changed as far as it could not be a stream's or a trace's name in a folder, or is among
 * `taken`. That set owns the result. */
const char *weft_cut_take_name (GHashTable *taken, const char *wanted);
/* Creates `folder` if need be. */
gboolean weft_cut_put_file (const char *folder, const char *name, const char *text, GError **error);
/* Copies a file or a folder's content, except for links within it and what is there already. */
gboolean weft_cut_copy (const char *from, const char *to, GError **error);

/* NULL unless `path` ends like an archive. */
const char *weft_cut_get_archive_extension (const char *path);
/* Packs the folder `name` within `parent`, in the format that the extension of `path` stands for.
 */
gboolean weft_cut_pack (const char *parent,
                        const char *name,
                        const char *path,
                        WeftProgress *progress,
                        GError **error);
