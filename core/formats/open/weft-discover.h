/* Finds the traces behind the paths that the user gave. Private to weft_trace_open(). */
#pragma once

#include "core/formats/weft-format.h"

/* Turns a file within a trace into its folder, and unpacks an archive. The result belongs in a
 * trace's `roots`. */
WeftRoot *
weft_root_open (const char *path, gboolean no_cache, GCancellable *cancellable, GError **error);

typedef struct
{
  GPtrArray *folders; /* for each of weft_formats[], an array of paths */
  GHashTable *visited;
  GCancellable *cancellable;
  GError *first_failure; /* of a folder that could not be listed */
  char *hint;            /* about a file that the latest search passed over; or NULL */
} WeftDiscovery;

void weft_discovery_init (WeftDiscovery *self, GCancellable *cancellable);
/* Searches a file, or a folder and all below it, each once however links lead to it. Returns FALSE
 * if it finds no trace, and had not been there before. */
gboolean weft_discovery_search (WeftDiscovery *self, const char *folder);
void weft_discovery_clear (WeftDiscovery *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftDiscovery, weft_discovery_clear)
