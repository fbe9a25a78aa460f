/* The schema of a trace in the CTF draft of 2010, and the headers of its events. */
#pragma once

#include "core/formats/legacy/ctf-draft/weft-draft-types.h"
#include "core/trace/weft-trace.h"

/* A stream's `format_data`. */
typedef struct
{

  const WeftStreamClass *class;
  WeftDraftMode mode;
  gboolean is_type2;
  gboolean can_skip; /* the size in an event's context tells where the next event is */
} WeftDraftSection;

/* Fills `sections` with a WeftDraftSection for each name, to be freed with g_free(). */
WeftSchema *weft_draft_schema_build (const WeftDraftSyntax *syntax,
                                     WeftDraftMode mode,
                                     GHashTable *sections,
                                     GError **error);

/* The values of `word_bits` that the trace may have, the likeliest first, ending with 0. */
void weft_draft_list_word_sizes (const WeftDraftSyntax *syntax, guint sizes[4]);
