/* Makes the types of a schema out of templates: resolves the byte order, follows the paths of
 * lengths and tags, and gives special fields their roles. */
#pragma once

#include "core/base/weft-limits.h"
#include "core/formats/ctf/tsdl/weft-tsdl-bind.h"
#include "core/formats/ctf/weft-ctf-scope.h"

/* A template, and what it has become or is becoming. */
typedef struct
{
  const WeftTsdlTemplate *template;
  WeftType *type;
} WeftTsdlInstance;

typedef struct
{
  const WeftTsdlBinder *binder;
  WeftSchema *schema;
  gboolean big_endian;
  /* Owners in the binder's names: of clocks, and of `env` entries. */
  char clocks, env;

  /* The caller keeps these in step with the stream class and the event that it is at. */
  WeftTsdlInstance roots[WEFT_CTF_N_SCOPES];
  WeftStreamClass *stream_class;

  /* Private. */
  WeftCtfScope scope; /* WEFT_CTF_N_SCOPES for a type that is only checked */
  guint depth;
  guint n_open;
  WeftTsdlInstance open[WEFT_MAX_NESTING + 1]; /* the structs and variants around this field */
} WeftTsdlExpander;

/* Sets the scope's root, and returns its type. That is NULL if `entry` is, or after a failure. */
WeftType *
weft_tsdl_expand_scope (WeftTsdlExpander *self, WeftCtfScope scope, const WeftTsdlStatement *entry);
/* Complains of what is wrong within the named types that nothing has used. */
void weft_tsdl_check_unused (WeftTsdlExpander *self);

/* See weft-tsdl-roles.c. `name` is the shown one, or NULL. */
void weft_tsdl_assign_role (WeftTsdlExpander *self, const char *name, WeftTsdlInstance field);
