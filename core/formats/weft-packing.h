/* Packets whose content is compressed, encrypted or checksummed, in CTF 1.8 and in its draft. Any
 * thread may call these functions. */
#pragma once

#include "decode/weft-decoder.h"

/* The schemes have the numbers of the specification; 0 is none. */
typedef struct
{
  guint64 compression;
  guint64 encryption;
  guint64 checksum_scheme;
  guint64 checksum;
  guint checksum_bits;
} WeftPacking;

WeftPacking weft_packing_from_roles (const WeftPacketInfo *info);

static inline gboolean
weft_packing_is_used (WeftPacking packing)
{
  return (packing.compression | packing.encryption | packing.checksum_scheme) != 0;
}

/* Does the work of a WeftUnpackFunc. The packet's bits from `first_bit` to `end_bit` are the stored
 * content. A wrong checksum is reported, and the content is still given. */
GByteArray *weft_packing_unpack (WeftPacking packing,
                                 const WeftStream *stream,
                                 guint index,
                                 guint64 *end_bit,
                                 WeftDiagnostics *diagnostics);

/* A WeftUnpackFunc for packets whose header or context has fields with the roles. */
GByteArray *weft_packing_unpack_by_roles (const WeftStream *stream,
                                          guint index,
                                          guint64 *end_bit,
                                          WeftDiagnostics *diagnostics);
