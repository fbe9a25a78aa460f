/* A file in the cache: blocks, then a packed part that describes them, then a footer. Any thread
 * may call these functions; they do I/O. */
#pragma once

#include "core/base/weft-pack.h"

typedef struct
{
  guint64 block_bytes;
  guint64 checksum; /* of the packed part */
} WeftCacheFooter;

/* Completes the scratch file `fd`, which has the blocks, and makes it the entry `path`. That is
 * held until `fd` is closed. Changes `packed`. */
gboolean weft_cache_file_keep (int fd, guint64 block_bytes, GByteArray *packed, const char *path);
/* Gives the packed part, to be freed after `in` has unpacked it; or NULL if the file is damaged, or
 * `fd` is -1. */
guint8 *weft_cache_file_read (int fd, guint64 *block_bytes, WeftUnpacker *in);
