/* The six structs that packets and events are made of, in the order of decoding. */
#pragma once

#include "core/schema/weft-type.h"

typedef enum
{
  WEFT_CTF_PACKET_HEADER,
  WEFT_CTF_PACKET_CONTEXT,
  WEFT_CTF_EVENT_HEADER,
  WEFT_CTF_STREAM_CONTEXT,
  WEFT_CTF_EVENT_CONTEXT,
  WEFT_CTF_PAYLOAD,
  WEFT_CTF_N_SCOPES
} WeftCtfScope;

/* Whether a field can hold a length, a selector or a role. */
static inline gboolean
weft_ctf_is_number (const WeftType *type)
{
  return type->kind == WEFT_TYPE_INTEGER && type->bits <= 64;
}

static inline gboolean
weft_ctf_is_alignment (guint64 bits)
{
  return bits != 0 && bits <= G_MAXUINT32 && (bits & (bits - 1)) == 0;
}
