/* What a schema compiles to. Private to the decoder. */
#pragma once

#include "core/decode/weft-program.h"

typedef struct
{
  const WeftEventClass *class;
  WeftOp *program;
  guint first_location; /* of the event's own context, then its payload */
} WeftEventPlan;

/* What the short way needs to know of an id, in one place. */
typedef struct
{
  const WeftEventClass *class; /* or NULL */
  guint64 align_mask;
  guint64 bits; /* of context and payload if they are a single run; else WEFT_BITS_MAX */
  /* Of the whole event, if it is such a run of whole bytes behind a packed header; else
   * G_MAXUINT32. */
  guint32 packed_bytes;
  guint32 index; /* the class's */
} WeftIdPlan;

/* An unsigned integer that one 64-bit load covers. */
typedef struct
{
  guint64 mask;
  guint bits;
} WeftHeaderField;

/* Nearly every event header is an id and a timestamp. LTTng's has a long form as well, which an id
 * above `max_id` selects. */
typedef struct
{
  gboolean applies;
  gboolean id_first;
  gboolean big_endian;
  gboolean is_packed; /* the id and then the time, in the whole bytes of a little-endian word */
  guint64 align_masks[2];
  guint64 bits[2];
  WeftHeaderField id;
  WeftHeaderField stamp;
  guint64 max_id;
  guint id_register;
} WeftShortHeader;

typedef struct
{
  WeftShortHeader short_header;
  WeftOp *header;
  WeftOp *context;
  guint first_location;         /* of the stream's event context */
  gboolean reads_packet_scopes; /* events may take lengths from the packet's header or context */
  guint64 n_ids;
  WeftIdPlan *by_id; /* the ids below `n_ids` */
} WeftStreamPlan;

struct _WeftDecoder
{
  WeftSchema *schema;
  WeftStreamPlan *streams; /* by class index */
  WeftEventPlan *events;
  GArray *locations;
};

/* Decodes whole types into values. */
typedef struct
{
  const guint8 *data;
  guint64 position;
  guint64 limit;
  guint64 *registers;
  WeftFields *fields;
  WeftPacketInfo *info; /* gets the roles; or NULL */
} WeftValueReader;

/* Empties `fields`. Whatever happens afterwards, they can be finished. */
void weft_fields_begin (WeftFields *self);
/* Sets the roots, of which there must be two. */
void weft_fields_finish (WeftFields *self);
/* Memory that lasts until the fields are emptied. */
guint8 *weft_fields_allocate (WeftFields *self, gsize size);
/* Returns its index. */
guint weft_fields_add (WeftFields *self, const WeftType *type, const char *name);
/* Adds one root that has the members of both structs, either of which may be NULL. */
WeftDecodeStatus
weft_value_reader_add_root (WeftValueReader *self, const WeftType *first, const WeftType *second);
/* Grows an array of registers, and zeros what is new. */
void weft_registers_reserve (guint64 **registers, guint *capacity, const WeftSchema *schema);
