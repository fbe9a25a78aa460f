/* What the opening of a growing trace hands on to the next, so that this reads only what is new.
 * It never changes once its trace is open. */
#pragma once

#include "core/formats/ctf/weft-ctf-metadata.h"
#include "core/formats/ctf/weft-ctf-scan.h"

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
  GPtrArray *descriptions; /* one for each folder that was usable */
  GHashTable *scans;       /* by the path of their file */
} WeftCtfCarryOver;

WeftCtfCarryOver *weft_ctf_carry_over_new (void);
void weft_ctf_carry_over_unref (WeftCtfCarryOver *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftCtfCarryOver, weft_ctf_carry_over_unref)
