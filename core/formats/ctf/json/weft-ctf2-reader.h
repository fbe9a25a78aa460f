/* What the parts of the CTF 2 reader share. A wrong property sets the metadata's error and gives a
 * harmless result, so that callers check once, after a whole object. */
#pragma once

#include <json.h>

#include "core/base/weft-limits.h"
#include "core/formats/ctf/weft-ctf-metadata.h"
#include "core/formats/ctf/weft-ctf-scope.h"

typedef struct
{
  WeftCtfMetadata *metadata;
  WeftSchema *schema;
  int line;            /* of the fragment */
  GHashTable *aliases; /* name to json_object */
  GHashTable *members; /* see weft-ctf-names.h */

  WeftCtfScope scope;
  WeftType *roots[WEFT_CTF_N_SCOPES];
  guint depth;
  guint n_open;
  struct
  {
    WeftType *type;
    const char *member;         /* the one being read */
  } open[WEFT_MAX_NESTING + 1]; /* the structures around this field */
} WeftCtf2Reader;

/* These give NULL or `fallback` if the property is absent, or if `object` is NULL. */
json_object *
weft_ctf2_get (WeftCtf2Reader *self, json_object *object, const char *key, json_type type);
/* Interned in the schema. */
const char *weft_ctf2_get_text (WeftCtf2Reader *self, json_object *object, const char *key);
guint64 weft_ctf2_get_unsigned (WeftCtf2Reader *self,
                                json_object *object,
                                const char *key,
                                guint64 fallback);
/* The index in `choices`, which ends with NULL. */
guint weft_ctf2_get_choice (WeftCtf2Reader *self,
                            json_object *object,
                            const char *key,
                            const char *const *choices,
                            guint fallback);
/* `key`, or `old_key` if the object has only that. */
const char *weft_ctf2_pick_key (json_object *object, const char *key, const char *old_key);
gboolean weft_ctf2_require (WeftCtf2Reader *self, json_object *object, const char *key);
gboolean weft_ctf2_refuse (WeftCtf2Reader *self, const char *key);
/* Appends a range set to an array of WeftBounds. `key` names it in messages. */
void
weft_ctf2_read_ranges (WeftCtf2Reader *self, json_object *set, const char *key, GArray *bounds);

/* See weft-ctf2-fields.c. Sets the scope's root and returns it; NULL if `key` is absent. */
WeftType *weft_ctf2_read_scope (WeftCtf2Reader *self,
                                json_object *fragment,
                                const char *key,
                                WeftCtfScope scope);

/* The field class under `key`, or the one that it names. */
json_object *weft_ctf2_get_field_class (WeftCtf2Reader *self, json_object *owner, const char *key);

/* See weft-ctf2-locations.c. Links `type` to the fields at the location under `key`. */
gboolean weft_ctf2_link (WeftCtf2Reader *self, json_object *class, const char *key, WeftType *type);
