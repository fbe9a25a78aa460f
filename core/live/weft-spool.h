/* The folder in the cache that takes what a relay or a pipe sends. Private to live traces. One
 * thread receives into it; any thread may call the functions after weft_spool_set_bounds(). */
#pragma once

#include <gio/gio.h>

/* A relay's promise for one stream: none of its events that are still to come is earlier. */
typedef struct
{
  const char *folder; /* the path of the stream's trace; lives as long as the spool */
  gboolean is_known;  /* if not, nothing is promised yet */
  guint64 stream_class;
  guint64 cycles;
  gint64 holds_until_us; /* monotonic; the stream then counts as quiet */
} WeftBound;

typedef struct _WeftSpool WeftSpool;

/* `title` names the trace. */
WeftSpool *weft_spool_new (const char *title, GError **error);
/* Removes the folder. */
void weft_spool_free (WeftSpool *self);
const char *weft_spool_get_folder (const WeftSpool *self);

/* These two make a safe, unused path of what a peer calls something. It lives as long as the spool.
 */
const char *weft_spool_name_folder (WeftSpool *self, const char *name);
const char *
weft_spool_name_file (WeftSpool *self, const char *folder, const char *name, gboolean is_metadata);

/* Creates the file and its folder if need be. Fails once the spool has reached its limit. */
gboolean weft_spool_append (WeftSpool *self,
                            const char *path,
                            const void *bytes,
                            gsize length,
                            GError **error);
/* What has been appended is whole, and may be saved; or it never will be, and is dropped. */
void weft_spool_commit (WeftSpool *self, const char *path);
void weft_spool_roll_back (WeftSpool *self, const char *path);
/* Takes the WeftBounds of the streams that are open. The first call says that the source is there.
 */
void weft_spool_set_bounds (WeftSpool *self, GArray *bounds);

/* A new reference; NULL until the source is there. */
GArray *weft_spool_dup_bounds (WeftSpool *self);
/* See weft_live_save(). */
gboolean
weft_spool_save (WeftSpool *self, const char *folder, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftSpool, weft_spool_free)
