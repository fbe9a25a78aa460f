/* The layout of a field, whatever the format that declared it.
 *
 * Types belong to their schema and form trees: each use of an alias is a type of its own, because
 * it may take its length from another place. Sizes and alignments are in bits. */
#pragma once

#include <glib.h>

typedef enum
{
  WEFT_TYPE_INTEGER, /* an enumeration or a bit map if it has labels */
  WEFT_TYPE_BOOLEAN,
  WEFT_TYPE_REAL,
  WEFT_TYPE_STRING, /* ends at a zero code unit */
  WEFT_TYPE_TEXT,   /* takes its length in bytes; the value ends at the first zero code unit */
  WEFT_TYPE_BLOB,   /* takes its length in bytes */
  WEFT_TYPE_STRUCT,
  WEFT_TYPE_ARRAY,
  WEFT_TYPE_VARIANT,
  WEFT_TYPE_OPTIONAL, /* a variant with one option, which may be absent */
} WeftTypeKind;

typedef enum
{
  WEFT_ENCODING_UTF8,
  WEFT_ENCODING_UTF16LE,
  WEFT_ENCODING_UTF16BE,
  WEFT_ENCODING_UTF32LE,
  WEFT_ENCODING_UTF32BE,
} WeftEncoding;

/* What an integer means to the reader. Of several fields with one role, the last decoded wins. */
typedef enum
{
  WEFT_ROLE_MAGIC,
  WEFT_ROLE_UUID, /* on a blob or an array of 16 bytes */
  WEFT_ROLE_STREAM_CLASS,
  WEFT_ROLE_STREAM_INSTANCE,
  WEFT_ROLE_PACKET_BITS,
  WEFT_ROLE_CONTENT_BITS,
  WEFT_ROLE_CLOCK, /* updates the clock; in a packet context, the packet's begin */
  WEFT_ROLE_PACKET_END,
  WEFT_ROLE_DISCARDED,
  WEFT_ROLE_SEQUENCE,
  WEFT_ROLE_CPU,
  WEFT_ROLE_COMPRESSION,
  WEFT_ROLE_ENCRYPTION,
  WEFT_ROLE_CHECKSUM_SCHEME,
  WEFT_ROLE_CHECKSUM,
  WEFT_ROLE_EVENT_ID,
  WEFT_N_ROLES
} WeftRole;

#define WEFT_ROLE_BIT(role) (1u << (role))

/* Both ends are included. They are two's complement if the integer that they apply to is signed. */
typedef struct
{
  guint64 low;
  guint64 high;
} WeftBounds;

/* One range of a label; a label with several ranges is repeated. */
typedef struct
{
  const char *name;
  WeftBounds bounds;
} WeftLabel;

typedef struct _WeftType WeftType;

typedef struct
{
  const char *name; /* as shown; NULL for padding, and for an option that has none */
  WeftType *type;
  GArray *selectors; /* an option's WeftBounds; NULL if nothing selects it */
} WeftMember;

struct _WeftType
{
  WeftTypeKind kind;
  guint32 roles; /* WEFT_ROLE_BIT()s */
  guint64 align; /* a power of two; containers gain their content's when the schema is sealed */

  /* Integers, booleans and reals. */
  guint32 bits;          /* 0 for a LEB128 integer */
  guint32 unit_bits;     /* of a C bit-field, which does not straddle such a unit; or 0 */
  guint16 exponent_bits; /* of a real */
  guint8 base;           /* for display: 2, 8, 10 or 16 */
  guint8 encoding;       /* WeftEncoding of a string or text */
  guint is_signed : 1;
  guint big_endian : 1;
  guint mirrored : 1;        /* the bit order is not the usual one for the byte order */
  guint labels_are_bits : 1; /* a label's bounds are bit indexes, any of which sets it */
  GArray *labels;            /* WeftLabel, or NULL */

  /* A length or selector is `source`, an earlier field (see weft_type_link()); or `prefix`, an
   * unnamed integer that is stored just before the content; or else the constant `length`. */
  WeftType *source;
  WeftType *prefix;
  guint64 length;

  WeftType *element;
  GArray *members; /* WeftMember of a struct, variant or optional; NULL if there are none */

  /* Private: the register that holds this integer for later fields, or 0. */
  WeftType *shares_register_with;
  guint32 reg;
};

/* `name` must live as long as the schema: see weft_schema_intern(). */
void weft_type_add_label (WeftType *type, const char *name, WeftBounds bounds);
/* Takes `selectors`. The option of an optional with a boolean selector has the bounds 1 to 1. */
void weft_type_add_member (WeftType *type, const char *name, WeftType *member, GArray *selectors);
/* Makes the integer or boolean `source`, of at most 64 bits, the length or selector of `type`.
 * Where a path leads through a variant, call this for the field in each option. */
void weft_type_link (WeftType *type, WeftType *source);

static inline guint
weft_type_n_members (const WeftType *type)
{
  return type != NULL && type->members != NULL ? type->members->len : 0;
}

static inline const WeftMember *
weft_type_member (const WeftType *type, guint index)
{
  return &g_array_index (type->members, WeftMember, index);
}

/* The index of a struct's member, or -1. `type` may be NULL. */
int weft_type_find_member (const WeftType *type, const char *name);
/* The option that a selector's value picks, or -1. */
int weft_type_select (const WeftType *type, guint64 selector);
/* Whether `label`, one of `type`'s, applies to `value`. */
gboolean weft_type_label_applies (const WeftType *type, const WeftLabel *label, guint64 value);
/* Whether `type` or anything within it has `role`. `type` may be NULL. */
gboolean weft_type_has_role (const WeftType *type, WeftRole role);

/* For weft_schema_seal(): the type that stands for all that share a register with `type`. */
WeftType *weft_type_find_register_owner (WeftType *type);
