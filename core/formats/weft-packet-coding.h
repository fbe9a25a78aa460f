/* Packets whose content is compressed, encrypted or checksummed, in CTF 1.8 and in its draft. Any
 * thread may call these functions. */
#pragma once

#include "core/trace/weft-trace.h"

/* The schemes have the numbers of the specification; 0 is none. */
typedef struct
{
  guint64 compression;
  guint64 encryption;
  guint64 checksum_scheme;
  guint64 checksum;
  guint checksum_bits;
} WeftPacketCoding;

WeftPacketCoding weft_packet_coding_from_roles (const WeftPacketInfo *info);

static inline gboolean
weft_packet_coding_is_used (WeftPacketCoding coding)
{
  return (coding.compression | coding.encryption | coding.checksum_scheme) != 0;
}

/* Does the work of a WeftExpandFunc. The packet's bits from `first_bit` to `end_bit` are the stored
 * content. A wrong checksum is reported, and the content is still given. */
GByteArray *weft_packet_expand (WeftPacketCoding coding,
                                const WeftStream *stream,
                                guint index,
                                guint64 *end_bit,
                                WeftDiagnostics *diagnostics);

/* A WeftExpandFunc for packets whose header or context has fields with the roles. */
GByteArray *weft_packet_expand_by_roles (const WeftStream *stream,
                                         guint index,
                                         guint64 *end_bit,
                                         WeftDiagnostics *diagnostics);
