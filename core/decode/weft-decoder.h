/* A schema, compiled. It never changes, and any thread may use it. */
#pragma once

#include "core/base/weft-file.h"
#include "core/decode/weft-value.h"
#include "core/schema/weft-schema.h"

/* The places within an event that finding it notes, so that its fields can be read directly. */
#define WEFT_EVENT_MARKS 8

typedef struct _WeftDecoder WeftDecoder;

WeftDecoder *weft_decoder_new (WeftSchema *schema);
WeftDecoder *weft_decoder_ref (WeftDecoder *self);
void weft_decoder_unref (WeftDecoder *self);

typedef enum
{
  WEFT_DECODE_OK,
  WEFT_DECODE_SHORT,        /* the data ends within it */
  WEFT_DECODE_UNKNOWN_ID,   /* of a stream class or an event class */
  WEFT_DECODE_BAD_SELECTOR, /* it picks no option of a variant */
  WEFT_DECODE_BAD_INTEGER,  /* a LEB128 integer beyond 64 bits */
  WEFT_DECODE_EMPTY,        /* an event of no bits */
  WEFT_DECODE_TOO_LARGE,    /* past WEFT_MAX_EVENT_BYTES or WEFT_MAX_EVENT_VALUES */
  WEFT_DECODE_IMPLAUSIBLE,  /* zeros or garbage that happen to decode */
} WeftDecodeStatus;

/* The fields with roles in a packet's header and context. */
typedef struct
{
  const WeftStreamClass *class; /* NULL if the header was not read, or names none */
  guint64 first_bit;            /* where events start */
  guint32 roles;                /* the WEFT_ROLE_BIT()s met, also when reading failed later on */
  guint64 value[WEFT_N_ROLES];  /* as stored; the clock is not extended */
  guint8 bits[WEFT_N_ROLES];
  guint8 uuid[16];
} WeftPacketInfo;

/* Decodes the header and context of a packet that starts at `offset` in `file`, into `fields`,
 * whose values stay valid until its next use. */
WeftDecodeStatus weft_decoder_read_packet (const WeftDecoder *self,
                                           WeftFile *file,
                                           guint64 offset,
                                           WeftFields *fields,
                                           WeftPacketInfo *info);

/* A translated clause. */
const char *weft_decode_status_describe (WeftDecodeStatus status);

/* The clock after a timestamp of `bits` bits, which is taken to have wrapped at most once. */
static inline guint64
weft_clock_extend (guint64 clock, guint64 value, guint bits)
{
  guint64 mask = bits >= 64 ? G_MAXUINT64 : (G_GUINT64_CONSTANT (1) << bits) - 1;

  return clock + ((value - clock) & mask);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftDecoder, weft_decoder_unref)
