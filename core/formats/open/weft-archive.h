/* Traces that come as a tar or zip archive, or as one compressed file. Any thread may call these
 * functions; they block. */
#pragma once

#include <gio/gio.h>

/* Whether `path` is a regular file that starts like an archive, whatever its name. */
gboolean weft_archive_probe (const char *path);

/* Unpacks the archive's files and folders into the cache, unless all are there already, and returns
 * that folder. It stays for as long as `hold_fd` is open. With `no_cache`, or if `hold_fd` is -1
 * because the cache had no room, the folder is a fresh one, which the caller removes. Of a cut
 * archive, what came out is kept. */
char *weft_archive_unpack (const char *path,
                           gboolean no_cache,
                           int *hold_fd,
                           GCancellable *cancellable,
                           GError **error);

/* Why only a part of the archive reached `folder`, as a clause; NULL if all of it did. */
char *weft_archive_get_damage (const char *folder);
