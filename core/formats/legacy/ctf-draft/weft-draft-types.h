/* Turns the draft's types, which inherit their attributes, into those of a schema. */
#pragma once

#include "core/formats/legacy/ctf-draft/weft-draft-syntax.h"
#include "core/schema/weft-schema.h"

/* What the metadata leaves unsaid. */
typedef struct
{
  gboolean big_endian;
  guint word_bits; /* the largest natural alignment: 8 if the trace is packed */
} WeftDraftMode;

typedef struct
{
  const WeftDraftSyntax *syntax;
  GHashTable *declared; /* name -> block */
  WeftDraftMode mode;
  WeftSchema *schema;
  GError **error;

  /* Private. */
  guint depth;
  guint64 n_labels;
} WeftDraftTypes;

/* `node` is a type's name, an unnamed type or a bare list of fields. Anything but a struct becomes
 * the member `name` of one. */
WeftType *
weft_draft_types_build_struct (WeftDraftTypes *self, const WeftDraftNode *node, const char *name);
