/* The user's cache of indexes and unpacked archives. Each entry is a file or a folder directly in
 * it. Any thread may call these functions; they do I/O. */
#pragma once

#include <glib.h>

/* The path of the entry `name`. Creates the cache folder, not the entry. */
char *weft_cache_dir_path (const char *name, GError **error);

/* Marks an entry as just used, and keeps any process from dropping it until the descriptor that is
 * returned is closed. Gives -1 if there is no such entry. */
int weft_cache_dir_hold (const char *path);
/* Makes an entry that is a folder, and holds it. `pattern` ends in XXXXXX. */
char *weft_cache_dir_make_folder (const char *pattern, int *hold_fd, GError **error);
/* Removes an entry. FALSE if it stays because it is held. */
gboolean weft_cache_dir_drop (const char *path);
gboolean weft_cache_dir_contains (const char *path);

/* An empty file in the cache that has no name, and so cannot outlive the process. Falls back on the
 * temporary folder. Returns its descriptor, or -1. */
int weft_cache_dir_open_scratch (GError **error);

/* In bytes: as many MiB as that variable of the environment says, or 20 GiB. */
guint64 weft_cache_dir_get_limit (const char *variable);
/* Drops the least recently used entries until the cache is within WEFT_CACHE_LIMIT_MB. */
void weft_cache_dir_trim (void);
/* Drops every entry that is not held. Returns the bytes freed. */
guint64 weft_cache_dir_clear (void);

/* Removes a file or a whole folder, without following links. */
void weft_remove_tree (const char *path);
