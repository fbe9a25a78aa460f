#include "core/formats/weft-packet-coding.h"

#include <archive.h>
#include <glib/gi18n-lib.h>
#include <zlib.h>

#include "core/base/weft-limits.h"

#define CHUNK_BYTES 65536

enum
{
  CHECKSUM_MD5 = 1,
  CHECKSUM_SHA1,
  CHECKSUM_CRC32
};

static const struct
{
  int (*enable) (struct archive *archive);
  int code;
} filters[] = {
  [1] = { archive_read_support_filter_bzip2, ARCHIVE_FILTER_BZIP2 },
  [2] = { archive_read_support_filter_gzip, ARCHIVE_FILTER_GZIP },
  [3] = { archive_read_support_filter_xz, ARCHIVE_FILTER_XZ },
};

typedef struct
{
  WeftDiagnostics *diagnostics;
  WeftPlace place;
  gboolean is_cut;
  GByteArray *stored; /* from the start of the packet */
  guint header_bytes;
} Packet;

static guint64
get_role (const WeftPacketInfo *info, WeftRole role)
{
  return info->roles & WEFT_ROLE_BIT (role) ? info->value[role] : 0;
}

WeftPacketCoding
weft_packet_coding_from_roles (const WeftPacketInfo *info)
{
  gboolean has_checksum = (info->roles & WEFT_ROLE_BIT (WEFT_ROLE_CHECKSUM)) != 0;

  return (WeftPacketCoding){ get_role (info, WEFT_ROLE_COMPRESSION),
                             get_role (info, WEFT_ROLE_ENCRYPTION),
                             has_checksum ? get_role (info, WEFT_ROLE_CHECKSUM_SCHEME) : 0,
                             get_role (info, WEFT_ROLE_CHECKSUM),
                             has_checksum ? info->bits[WEFT_ROLE_CHECKSUM] : 0 };
}

/* The field is shorter than a digest, and holds its first bytes in either order. */
static gboolean
digest_matches (WeftPacketCoding coding, const guint8 *content, gsize length)
{
  g_autoptr (GChecksum) checksum =
      g_checksum_new (coding.checksum_scheme == CHECKSUM_MD5 ? G_CHECKSUM_MD5 : G_CHECKSUM_SHA1);
  guint8 digest[20];
  gsize digest_length = sizeof digest;
  guint64 little = 0, big = 0;

  g_checksum_update (checksum, content, (gssize) length);
  g_checksum_get_digest (checksum, digest, &digest_length);
  for (guint i = 0; i < MIN (coding.checksum_bits, 64) / 8; i++)
    {
      little |= (guint64) digest[i] << (8 * i);
      big = big << 8 | digest[i];
    }
  return coding.checksum == little || coding.checksum == big;
}

static void
verify (const Packet *self, WeftPacketCoding coding)
{
  const guint8 *content = self->stored->data + self->header_bytes;
  gsize length = self->stored->len - self->header_bytes;

  if (coding.checksum_scheme > CHECKSUM_CRC32)
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_CHECKSUM, self->place, 0,
                          _ ("a packet has a kind of checksum that is not defined"));
  else if (coding.checksum_scheme == CHECKSUM_CRC32
               ? crc32_z (0, content, length) != (guint32) coding.checksum
               : !digest_matches (coding, content, length))
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_CHECKSUM, self->place, 0,
                          _ ("a packet does not match its checksum, so its events may be wrong"));
}

static GByteArray *
refuse (const Packet *self, WeftDiagnosticKind kind, const char *cause)
{
  weft_diagnostics_add (self->diagnostics, kind, self->place, self->stored->len, "%s", cause);
  return NULL;
}

static GByteArray *
refuse_size (const Packet *self)
{
  g_autofree char *cause = g_strdup_printf (_ ("a packet expands to more than the limit of %u MiB"),
                                            (guint) (WEFT_MAX_EXPANDED_PACKET_BYTES / WEFT_MIB));

  return refuse (self, WEFT_DIAGNOSTIC_BAD_PACKET, cause);
}

/* Appends what comes out, up to just past the limit. Returns whether that was all of it. */
static gboolean
decompress (const Packet *self, guint scheme, GByteArray *out)
{
  struct archive *archive = archive_read_new ();
  struct archive_entry *entry;
  la_ssize_t got = -1;

  filters[scheme].enable (archive);
  archive_read_support_format_raw (archive);
  archive_read_support_format_empty (archive);
  if (archive_read_open_memory (archive, self->stored->data + self->header_bytes,
                                self->stored->len - self->header_bytes)
          == ARCHIVE_OK
      && archive_filter_code (archive, 0) == filters[scheme].code)
    {
      int status = archive_read_next_header (archive, &entry);

      got = status == ARCHIVE_OK ? 1 : status == ARCHIVE_EOF ? 0 : -1;
    }
  while (got > 0 && out->len <= WEFT_MAX_EXPANDED_PACKET_BYTES)
    {
      guint length = out->len;

      g_byte_array_set_size (out, length + CHUNK_BYTES);
      got = archive_read_data (archive, out->data + length, CHUNK_BYTES);
      g_byte_array_set_size (out, length + MAX (got, 0));
    }
  archive_read_free (archive);
  return got == 0;
}

static GByteArray *
expand (const Packet *self, guint64 scheme)
{
  g_autoptr (GByteArray) expanded = g_byte_array_new ();
  gboolean is_whole;

  if (scheme >= G_N_ELEMENTS (filters))
    return refuse (self, WEFT_DIAGNOSTIC_BAD_PACKET,
                   _ ("a packet has a kind of compression that is not defined"));

  g_byte_array_append (expanded, self->stored->data, self->header_bytes);
  is_whole = self->stored->len == self->header_bytes || decompress (self, scheme, expanded);
  if (expanded->len > WEFT_MAX_EXPANDED_PACKET_BYTES)
    return refuse_size (self);
  if (!is_whole && !self->is_cut)
    return refuse (self, WEFT_DIAGNOSTIC_BAD_PACKET, _ ("a compressed packet is damaged"));
  return g_steal_pointer (&expanded);
}

GByteArray *
weft_packet_expand (WeftPacketCoding coding,
                    const WeftStream *stream,
                    guint index,
                    guint64 *end_bit,
                    WeftDiagnostics *diagnostics)
{
  g_return_val_if_fail (stream != NULL, NULL);

  const WeftPacket *packet = weft_stream_packet (stream, index);
  g_autoptr (GByteArray) stored = g_byte_array_new ();
  guint64 length = (packet->end_bit + 7) / 8;
  Packet self = { diagnostics,
                  weft_stream_place (stream, index, 0, (WeftRange){ packet->begin, packet->end }),
                  (packet->flags & WEFT_PACKET_CUT) != 0, stored };
  GByteArray *expanded;

  if (length > WEFT_MAX_EXPANDED_PACKET_BYTES)
    return refuse_size (&self);

  g_byte_array_set_size (stored, length);
  g_byte_array_set_size (stored, weft_file_read (g_ptr_array_index (stream->files, packet->file),
                                                 packet->offset, stored->data, length));
  self.header_bytes = MIN ((packet->first_bit + 7) / 8, stored->len);

  if (coding.checksum_scheme != 0 && !self.is_cut && diagnostics != NULL)
    verify (&self, coding);
  if (coding.encryption != 0)
    return refuse (&self, WEFT_DIAGNOSTIC_ENCRYPTED,
                   _ ("a packet is encrypted, and the format defines no way to give a key"));
  if (coding.compression == 0)
    {
      *end_bit = packet->end_bit;
      return g_steal_pointer (&stored);
    }
  if ((expanded = expand (&self, coding.compression)) != NULL)
    *end_bit = (guint64) expanded->len * 8;
  return expanded;
}

GByteArray *
weft_packet_expand_by_roles (const WeftStream *stream,
                             guint index,
                             guint64 *end_bit,
                             WeftDiagnostics *diagnostics)
{
  g_return_val_if_fail (stream != NULL, NULL);

  const WeftPacket *packet = weft_stream_packet (stream, index);
  g_autoptr (WeftFields) fields = weft_fields_new ();
  WeftPacketInfo info;

  /* It was read when the trace was opened, so only a file that has changed since can fail here. */
  if (weft_decoder_read_packet (stream->source->decoder,
                                g_ptr_array_index (stream->files, packet->file), packet->offset,
                                fields, &info)
      != WEFT_DECODE_OK)
    return NULL;
  return weft_packet_expand (weft_packet_coding_from_roles (&info), stream, index, end_bit,
                             diagnostics);
}
