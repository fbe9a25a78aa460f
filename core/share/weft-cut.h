/* Saves a part of what was opened as CTF 1.8, with what a colleague needs to read it alike. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "core/filter/weft-filter.h"

typedef struct
{
  WeftRange range;
  /* Each of these may be NULL. */
  WeftFilter *filter;
  const WeftBookmarkList *bookmarks; /* those that touch the range go along */
  WeftDiagnostics *diagnostics;      /* gets the damage that decoding meets */
} WeftCutOptions;

typedef struct
{
  guint64 n_events;
  guint n_bookmarks;
  gboolean lacks_states; /* the filter has left too little to tell threads' states from */
} WeftCutResult;

/* Whether `index` must be complete first. Never waits. */
gboolean weft_cut_needs_index (WeftIndex *index, const WeftCutOptions *options);

/* Whether it ends like an archive that a cut can be. */
gboolean weft_cut_is_archive (const char *path);

/* `path` is an archive if it ends like one, and otherwise a folder that is empty or does not exist.
 * After a failure all is as it was. Blocks: not for the main thread. */
gboolean weft_cut_write (WeftIndex *index,
                         const WeftCutOptions *options,
                         const char *path,
                         WeftCutResult *result,
                         WeftProgress *progress,
                         GError **error);
