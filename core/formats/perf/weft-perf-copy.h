/* The events of a perf.data, sorted by CPU and time, in a file in the cache. It never changes once
 * it is open, and any thread may read it. */
#pragma once

#include "core/formats/perf/weft-perf-import.h"

typedef struct
{
  WeftPerfImport content;

  /* Private. */
  char *path; /* NULL if the copy is not kept */
} WeftPerfCopy;

/* `files` are WeftFile: the one with the header, and any parts. Reads all of them, unless they are
 * large and the cache has their copy. Their diagnostics go to the loader either way. */
WeftPerfCopy *weft_perf_copy_open (const WeftLoader *loader,
                                   const WeftPerfLayout *layout,
                                   GPtrArray *files,
                                   GError **error);
WeftPerfCopy *weft_perf_copy_ref (WeftPerfCopy *self);
void weft_perf_copy_unref (WeftPerfCopy *self);

/* NULL if the block is damaged. The next opening then makes the copy anew. */
GByteArray *weft_perf_copy_read (const WeftPerfCopy *self, const WeftPerfBlock *block);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftPerfCopy, weft_perf_copy_unref)
