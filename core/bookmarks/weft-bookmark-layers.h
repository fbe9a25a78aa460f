/* Which files hold the bookmarks of a trace. Private to the store. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"

/* A file that may exist. Where two have a bookmark of the same id, the later layer counts. */
typedef struct
{
  char *path;
  char *name;               /* for messages */
  const WeftSource *source; /* whose clock its times are on; or NULL */
  gboolean is_frozen;       /* never written */
  gboolean is_home;         /* it belongs to what the user opened, and takes new bookmarks */
  gboolean is_fallback;     /* in the user's data directory */
  gboolean is_distant;      /* it may be about other traces too */
} WeftBookmarkLayer;

/* WeftBookmarkLayers. For each root, the last is a home in the user's data directory. */
GArray *weft_bookmark_layers_find (const WeftTrace *trace, WeftBookmarksFlags flags);

/* Follows a folder or an archive that was renamed, by itself or with a folder above it. */
void weft_bookmark_layers_move (GArray *layers, const char *from, const char *to);
