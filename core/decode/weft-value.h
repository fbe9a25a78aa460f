/* Decoded fields, as a flat tree: a container is followed by its children. */
#pragma once

#include "core/schema/weft-type.h"

/* A variant or a present optional appears as its content, under its own name. A value whose type
 * is an optional is an absent one. */
typedef struct
{
  const WeftType *type;
  const char *name; /* NULL for an array element or a root */
  guint32 n_children;
  guint32 span; /* this value and all within it */
  union
  {
    guint64 u; /* integers up to 64 bits, and booleans (0 or 1) */
    gint64 s;
    double real;
    /* Strings and texts as UTF-8 that may be invalid, without terminator; blobs; and wide
     * integers, most significant byte first. */
    struct
    {
      const guint8 *bytes;
      gsize length;
    };
  };
} WeftValue;

static inline gboolean
weft_type_is_wide_integer (const WeftType *type)
{
  return type->kind == WEFT_TYPE_INTEGER && type->bits > 64;
}

static inline const WeftValue *
weft_value_first_child (const WeftValue *value)
{
  return value + 1;
}

static inline const WeftValue *
weft_value_next_sibling (const WeftValue *value)
{
  return value + value->span;
}

/* These give NULL if there is none, or if `value` is NULL. */
const WeftValue *weft_value_find_member (const WeftValue *value, const char *name);
const WeftValue *weft_value_get_child (const WeftValue *value, guint64 index);

/* A blob in hexadecimal, or a wide integer as "0x…" or "-0x…". */
void weft_value_append_bytes (GString *out, const WeftValue *value);

/* Reusable storage for the values of one event or packet; for one thread at a time. */
typedef struct
{
  /* Structs, never NULL once filled. `context` has the stream's members, then the event's. For a
   * packet, these are its header and its context. */
  const WeftValue *context;
  const WeftValue *payload;
  gboolean is_abridged; /* see weft_fields_copy() */

  /* Private. */
  WeftValue *values;
  guint n_values;
  guint capacity;
  GPtrArray *buffers;
  guint64 *registers; /* for a packet's scopes */
  guint n_registers;
} WeftFields;

WeftFields *weft_fields_new (void);
/* A copy that no longer points into the packet. It still needs the schema. It is abridged if an
 * array has more than `limit` values, or a text or blob as many bytes: it has only their start. */
WeftFields *weft_fields_copy (const WeftFields *self, gsize limit);
void weft_fields_free (WeftFields *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftFields, weft_fields_free)
