/* What the opening of a growing trace hands on to the next, so that this reads only what is new and
 * keeps the order of sources and streams. It never changes once its trace is open. */
#pragma once

#include "formats/ctf/weft-ctf-metadata.h"
#include "formats/ctf/weft-ctf-scan.h"

/* A metadata file and what was made of it. */
typedef struct
{
  WeftCtfMetadata *metadata;
  WeftSchema *schema;           /* NULL until it is parsed, and if it has an error */
  WeftDiagnostics *diagnostics; /* the metadata's */
} WeftCtfDescription;

WeftCtfDescription *weft_ctf_description_new (const char *name, gboolean growing);
WeftCtfDescription *weft_ctf_description_ref (WeftCtfDescription *self);
void weft_ctf_description_unref (WeftCtfDescription *self);

typedef struct
{
  GPtrArray *folders;      /* the paths of those that were usable, in order */
  GPtrArray *descriptions; /* one for each of them */
  GHashTable *scans;       /* by the path of their file */
} WeftCtfMemo;

WeftCtfMemo *weft_ctf_memo_new (void);
void weft_ctf_memo_unref (WeftCtfMemo *self);
void weft_ctf_memo_attach (WeftCtfMemo *self, WeftStream *stream);
/* NULL if `trace` is, or if it has none. */
const WeftCtfMemo *weft_ctf_memo_find (const WeftTrace *trace);

/* These put what the earlier opening had first, in its order. `self` and `trace` may be NULL. */
void weft_ctf_memo_sort_folders (const WeftCtfMemo *self, GPtrArray *paths);
void weft_ctf_memo_sort_streams (const WeftTrace *trace, GPtrArray *streams);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftCtfMemo, weft_ctf_memo_unref)
