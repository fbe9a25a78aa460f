/* The user's cache of indexes and unpacked archives. Each entry is a file or a folder directly in
 * it. Any thread may call these functions; they do I/O. */
#pragma once

#include <glib.h>

/* The path of the entry `name`. Creates the cache folder, not the entry. */
char *weft_cache_dir_path (const char *name, GError **error);

/* Marks an entry as just used, and keeps any process from dropping it until the descriptor that is
 * returned is closed. Gives -1 if there is no such entry. */
int weft_cache_dir_hold (const char *path);

/* An empty file in the cache that has no name, and so cannot outlive the process. Falls back on the
 * temporary folder. Returns its descriptor, or -1. */
int weft_cache_dir_open_scratch (GError **error);

/* Drops the least recently used entries until the cache is within its limit: WEFT_CACHE_LIMIT_MB
 * from the environment, or 20 GiB. */
void weft_cache_dir_trim (void);
/* Drops every entry that is not held. Returns the bytes freed. */
guint64 weft_cache_dir_clear (void);
guint64 weft_cache_dir_measure (void);

/* Removes a file or a whole folder, without following links. */
void weft_remove_tree (const char *path);
