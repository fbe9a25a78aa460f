#include "core/formats/ctf/weft-ctf-walk.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"
#include "core/base/weft-output.h"
#include "core/formats/ctf/weft-ctf-index.h"
#include "core/formats/ctf/weft-ctf-stray.h"
#include "core/formats/weft-packet-coding.h"

#define PACKET_MAGIC 0xc1fc1fc1
#define SEARCH_BYTES 65536
/* A file that has no packet this far in is not a stream. */
#define MAX_FIRST_SEARCH (64 * WEFT_MIB)
/* The headers that vouch for an index file. */
#define N_SAMPLES 64
#define CODING_ROLES                                                                               \
  (WEFT_ROLE_BIT (WEFT_ROLE_COMPRESSION) | WEFT_ROLE_BIT (WEFT_ROLE_ENCRYPTION)                    \
   | WEFT_ROLE_BIT (WEFT_ROLE_CHECKSUM_SCHEME))

typedef enum
{
  HEADER_SOUND,
  HEADER_CUT,
  HEADER_UNKNOWN_STREAM,
  HEADER_SWAPPED, /* written in the other byte order */
  HEADER_JUNK,
} HeaderState;

typedef struct
{
  WeftCtfScan *scan;
  const WeftSchema *schema;
  guint64 file_size;
  gboolean growing;
  gboolean has_magic;
  gboolean has_foreign_uuid;
  WeftFields *fields;
  WeftCtfTable *table; /* of the latest packet, or NULL */
} Walker;

static gboolean
has_role (const WeftPacketInfo *info, WeftRole role)
{
  return (info->roles & WEFT_ROLE_BIT (role)) != 0;
}

static gboolean
has_sizes (const WeftPacketInfo *info)
{
  return has_role (info, WEFT_ROLE_PACKET_BITS) || has_role (info, WEFT_ROLE_CONTENT_BITS);
}

static guint64
get_content_bits (const WeftPacketInfo *info)
{
  return info->value[has_role (info, WEFT_ROLE_CONTENT_BITS) ? WEFT_ROLE_CONTENT_BITS
                                                             : WEFT_ROLE_PACKET_BITS];
}

/* The packet's size in bytes, or 0 if that is impossible or all ones, as tracers leave it. */
static guint64
get_size (const WeftPacketInfo *info)
{
  gboolean is_given = has_role (info, WEFT_ROLE_PACKET_BITS);
  guint64 bits = info->value[is_given ? WEFT_ROLE_PACKET_BITS : WEFT_ROLE_CONTENT_BITS];

  return bits < info->first_bit || bits > G_MAXINT64 || (is_given && bits % 8 != 0)
             ? 0
             : (bits + 7) / 8;
}

static gboolean
has_sound_sizes (const WeftPacketInfo *info)
{
  return get_size (info) > 0 && get_content_bits (info) >= info->first_bit
         && get_content_bits (info) <= get_size (info) * 8;
}

static gboolean
has_swapped_magic (const WeftPacketInfo *info)
{
  return info->value[WEFT_ROLE_MAGIC] == GUINT32_SWAP_LE_BE (PACKET_MAGIC);
}

static HeaderState
read_header (Walker *self, guint64 offset, WeftPacketInfo *info)
{
  WeftDecodeStatus status = weft_decoder_read_packet (self->scan->source->decoder, self->scan->file,
                                                      offset, self->fields, info);

  /* A producer may have copied the magic in as bytes, and written the rest as declared. */
  if (has_swapped_magic (info)
      && (status != WEFT_DECODE_OK
          || (has_sizes (info) && (!has_sound_sizes (info) || get_size (info) > self->file_size))))
    return HEADER_SWAPPED;
  if (has_role (info, WEFT_ROLE_MAGIC) && info->value[WEFT_ROLE_MAGIC] != PACKET_MAGIC
      && !has_swapped_magic (info))
    return HEADER_JUNK;
  if (status == WEFT_DECODE_OK)
    return offset + (info->first_bit + 7) / 8 <= self->file_size ? HEADER_SOUND : HEADER_CUT;
  return status == WEFT_DECODE_SHORT        ? HEADER_CUT
         : status == WEFT_DECODE_UNKNOWN_ID ? HEADER_UNKNOWN_STREAM
                                            : HEADER_JUNK;
}

static gboolean
has_foreign_uuid (const Walker *self, const WeftPacketInfo *info)
{
  return self->schema->has_uuid && has_role (info, WEFT_ROLE_UUID)
         && memcmp (info->uuid, self->schema->uuid, sizeof info->uuid) != 0;
}

/* The magic number also turns up in payloads, so a header that was searched for must do more. */
static gboolean
is_convincing_header (Walker *self, guint64 offset)
{
  WeftPacketInfo info;

  return read_header (self, offset, &info) == HEADER_SOUND
         && (self->has_foreign_uuid || !has_foreign_uuid (self, &info))
         && (has_sound_sizes (&info) || get_content_bits (&info) == 0
             || has_role (&info, WEFT_ROLE_UUID));
}

/* The first packet that starts from `offset` on and before `end`; or `end`. */
static guint64
find_packet (Walker *self, guint64 offset, guint64 end)
{
  g_autofree guint8 *bytes = g_malloc (SEARCH_BYTES);
  gsize wanted = 256;

  while (self->has_magic && offset < end && !weft_ctf_scan_is_cancelled (self->scan))
    {
      gsize length = weft_file_read (self->scan->file, offset, bytes, wanted);

      if (length < sizeof (guint32))
        break;

      /* In either byte order, the magic starts with its lowest byte. */
      length -= sizeof (guint32) - 1;
      for (const guint8 *at = bytes;
           (at = memchr (at, PACKET_MAGIC & 0xff, bytes + length - at)) != NULL; at++)
        {
          guint32 word;

          memcpy (&word, at, sizeof word);
          if ((word == PACKET_MAGIC || word == GUINT32_SWAP_LE_BE (PACKET_MAGIC))
              && is_convincing_header (self, offset + (at - bytes)))
            return MIN (offset + (at - bytes), end);
        }
      offset += length;
      wanted = MIN (wanted * 4, SEARCH_BYTES);
    }
  return end;
}

static gboolean
is_same_stream (const WeftCtfTable *table, const WeftPacketInfo *info)
{
  if (table->class_id != info->class->id)
    return FALSE;
  if (has_role (info, WEFT_ROLE_STREAM_INSTANCE))
    return table->instance == info->value[WEFT_ROLE_STREAM_INSTANCE];
  return table->cpu < 0 || (guint64) table->cpu == info->value[WEFT_ROLE_CPU];
}

/* Firmware sends the packets of several streams down one wire, and so into one file. */
static WeftCtfTable *
find_table (Walker *self, const WeftPacketInfo *info)
{
  GPtrArray *tables = self->scan->tables;

  if (self->table != NULL && is_same_stream (self->table, info))
    return self->table;
  for (guint i = 0; i < tables->len; i++)
    if (is_same_stream (g_ptr_array_index (tables, i), info))
      return g_ptr_array_index (tables, i);
  return tables->len < WEFT_MAX_STREAMS_IN_FILE ? weft_ctf_scan_add_table (self->scan, info) : NULL;
}

static WeftCtfPacket
describe_packet (guint64 offset, const WeftPacketInfo *info)
{
  return (WeftCtfPacket){
    .entry = { .offset = offset,
               .first_bit = info->first_bit,
               .end_bit = get_content_bits (info),
               .flags = weft_packet_coding_is_used (weft_packet_coding_from_roles (info))
                            ? WEFT_PACKET_CODED
                            : 0 },
    .size = get_size (info),
    .begin_clock = info->value[WEFT_ROLE_CLOCK],
    .end_clock = info->value[WEFT_ROLE_PACKET_END],
    .discarded = info->value[WEFT_ROLE_DISCARDED],
    .sequence = info->value[WEFT_ROLE_SEQUENCE],
  };
}

static void
add_hole (Walker *self, WeftDiagnosticKind kind, guint64 offset, guint64 amount, const char *cause)
{
  weft_ctf_scan_add_hole (self->scan, (WeftCtfHole){ kind, self->table, offset, amount, cause });
}

/* The packet is longer than the `room` in bytes before the next one or the end of the file. */
static void
shorten_packet (Walker *self, WeftCtfPacket *packet, guint64 room)
{
  guint64 end = packet->entry.offset + room;

  if (packet->entry.end_bit > room * 8)
    {
      packet->entry.end_bit = room * 8;
      packet->entry.flags |= WEFT_PACKET_CUT;
      add_hole (self, WEFT_DIAGNOSTIC_CUT, end, packet->size - room,
                end == self->file_size ? _ ("the file ends within a packet")
                                       : _ ("a packet is cut short by the next"));
    }
  else if (end == self->file_size)
    add_hole (self, WEFT_DIAGNOSTIC_CUT, end, packet->size - room,
              _ ("the file ends within a packet’s padding"));
  else
    weft_ctf_scan_report (self->scan, WEFT_DIAGNOSTIC_BAD_BOUNDS, packet->entry.offset,
                          _ ("a packet’s size was wrong, and has been repaired"));
}

/* Makes up for sizes that are impossible. Returns the packet's end. */
static guint64
repair_sizes (Walker *self, WeftCtfPacket *packet)
{
  WeftPacket *entry = &packet->entry;
  guint64 end = self->file_size;

  if (packet->size > 0 && !self->has_magic)
    end = MIN (end, entry->offset + packet->size);
  end = find_packet (self, entry->offset + (entry->first_bit + 7) / 8, end);

  weft_ctf_scan_report (self->scan, WEFT_DIAGNOSTIC_BAD_BOUNDS, entry->offset,
                        entry->end_bit == 0
                            ? _ ("a packet’s size was never filled in")
                            : _ ("a packet’s size was wrong, and has been repaired"));
  packet->size = end - entry->offset;
  packet->is_open = entry->end_bit < entry->first_bit || entry->end_bit > packet->size * 8;
  if (packet->is_open)
    entry->end_bit = packet->size * 8;
  return end;
}

/* Returns where the next packet should be: `offset` itself if this one is awaited, or may grow. */
static guint64
take_packet (Walker *self, guint64 offset, const WeftPacketInfo *info)
{
  WeftCtfPacket packet = describe_packet (offset, info);
  guint64 room = self->file_size - offset, end = offset + packet.size;

  if (!has_sizes (info))
    {
      packet.is_open = TRUE;
      packet.size = room;
      packet.entry.first_bit = MAX (packet.entry.first_bit, self->scan->next_bit);
      packet.entry.end_bit = room * 8;
      end = self->growing ? offset : self->file_size;
    }
  else if (!has_sound_sizes (info) || packet.size > room)
    {
      guint64 next = find_packet (self, offset + (info->first_bit + 7) / 8, self->file_size);

      if (self->growing && next == self->file_size)
        return offset;
      if (has_sound_sizes (info))
        shorten_packet (self, &packet, (end = next) - offset);
      else
        end = repair_sizes (self, &packet);
    }

  if (has_swapped_magic (info))
    weft_ctf_scan_report (self->scan, WEFT_DIAGNOSTIC_NOTE, offset,
                          _ ("a packet’s magic number has the wrong byte order"));
  if (has_foreign_uuid (self, info) && !self->has_foreign_uuid)
    {
      weft_ctf_scan_report (self->scan, WEFT_DIAGNOSTIC_METADATA, offset,
                            _ ("a packet’s UUID is not the metadata’s"));
      self->has_foreign_uuid = TRUE;
    }
  g_array_append_val (self->table->packets, packet);
  return end;
}

/* The latest packet, if it may still be changed and claims to end at `offset`. */
static WeftCtfPacket *
get_packet_before (const Walker *self, guint64 offset)
{
  WeftCtfPacket *packet;

  if (self->table == NULL || self->table->packets->len == self->table->n_finished)
    return NULL;

  packet = weft_ctf_table_packet (self->table, self->table->packets->len - 1);
  return packet->entry.offset + packet->size == offset ? packet : NULL;
}

/* There is no usable header at `offset`. Returns where to go on. */
static guint64
get_past_damage (Walker *self, guint64 offset, HeaderState state)
{
  WeftCtfPacket *before = get_packet_before (self, offset);
  guint64 limit = offset == 0 ? MIN (self->file_size, MAX_FIRST_SEARCH) : self->file_size;
  /* The fault may lie in the size that led here. */
  guint64 next = find_packet (
      self, before != NULL ? before->entry.offset + (before->entry.first_bit + 7) / 8 : offset + 1,
      limit);
  gboolean is_blank;

  if (next < offset)
    {
      shorten_packet (self, before, next - before->entry.offset);
      return next;
    }
  if (next == limit || next == offset)
    next = self->file_size;

  is_blank = weft_ctf_scan_skip_zeros (self->scan, offset, next) == next;
  if (self->growing && next == self->file_size && (is_blank || state != HEADER_JUNK))
    return offset;

  if (is_blank)
    add_hole (self, WEFT_DIAGNOSTIC_JUNK, offset, next - offset,
              _ ("zeros stand in the place of packets"));
  else if (state == HEADER_CUT && next == self->file_size)
    add_hole (self, WEFT_DIAGNOSTIC_CUT, offset, 0, _ ("the file ends within a packet’s header"));
  else if (state == HEADER_UNKNOWN_STREAM)
    add_hole (self, WEFT_DIAGNOSTIC_BAD_PACKET, offset, next - offset,
              _ ("a packet’s stream is not in the metadata"));
  else if (state == HEADER_SWAPPED)
    add_hole (self, WEFT_DIAGNOSTIC_BAD_PACKET, offset, next - offset,
              _ ("a packet’s byte order is not the metadata’s"));
  else if (offset == 0 && next == self->file_size)
    add_hole (self, WEFT_DIAGNOSTIC_STRAY_FILE, 0, next,
              _ ("this file is not a stream of the trace"));
  else
    add_hole (self, WEFT_DIAGNOSTIC_JUNK, offset, next - offset, _ ("no packet starts here"));
  return next;
}

static void
hop_headers (Walker *self)
{
  WeftCtfScan *scan = self->scan;

  while (scan->next_offset < self->file_size && !weft_ctf_scan_is_cancelled (scan))
    {
      guint64 offset = scan->next_offset;
      WeftPacketInfo info;
      HeaderState state = read_header (self, offset, &info);
      WeftCtfTable *table;

      if (state == HEADER_SOUND && !self->has_magic && has_sizes (&info) && get_size (&info) == 0
          && weft_ctf_scan_skip_zeros (scan, offset, self->file_size) == self->file_size)
        state = HEADER_JUNK;

      if (state != HEADER_SOUND)
        scan->next_offset = get_past_damage (self, offset, state);
      else if ((table = find_table (self, &info)) != NULL)
        {
          self->table = table;
          scan->next_offset = take_packet (self, offset, &info);
        }
      else
        {
          add_hole (self, WEFT_DIAGNOSTIC_BAD_PACKET, offset, self->file_size - offset,
                    _ ("the file exceeds the limit of 1024 streams"));
          scan->next_offset = self->file_size;
        }
      if (scan->next_offset == offset)
        break;
    }
}

static gboolean
matches_index (const WeftCtfPacket *real, const WeftCtfPacket *listed)
{
  return real->entry.offset == listed->entry.offset && real->size == listed->size
         && real->entry.end_bit == listed->entry.end_bit
         && real->begin_clock == listed->begin_clock;
}

/* How many entries at the start lie within the file, and would need no repair. */
static guint
count_usable_entries (const Walker *self, const GArray *index, guint64 first_bit)
{
  guint n = 0;

  for (; n < index->len; n++)
    {
      const WeftCtfPacket *packet = &g_array_index (index, WeftCtfPacket, n);

      if (packet->entry.offset + packet->size > self->file_size || packet->entry.end_bit < first_bit
          || packet->end_clock < packet->begin_clock
          || (n > 0
              && (packet->begin_clock < packet[-1].begin_clock
                  || packet->end_clock < packet[-1].end_clock)))
        break;
    }
  return n;
}

/* Enters the packets that the index lists, if a sample of the real headers bears it out. */
static void
adopt_index (Walker *self, const GArray *index, gboolean has_sequence)
{
  WeftPacketInfo first, info;
  guint n_usable;

  if (read_header (self, 0, &first) != HEADER_SOUND || first.bits[WEFT_ROLE_CLOCK] != 64
      || first.bits[WEFT_ROLE_PACKET_END] != 64 || (first.roles & CODING_ROLES) != 0
      || has_sequence != has_role (&first, WEFT_ROLE_SEQUENCE) || has_foreign_uuid (self, &first)
      || has_swapped_magic (&first))
    return;
  if ((n_usable = count_usable_entries (self, index, first.first_bit)) <= N_SAMPLES)
    return;

  /* The walk takes over at the last of them. */
  n_usable--;
  for (guint i = 0; i < N_SAMPLES; i++)
    {
      const WeftCtfPacket *listed =
          &g_array_index (index, WeftCtfPacket, (guint64) i * n_usable / (N_SAMPLES - 1));
      WeftCtfPacket real;

      if (read_header (self, listed->entry.offset, &info) != HEADER_SOUND
          || info.class != first.class)
        return;
      real = describe_packet (listed->entry.offset, &info);
      if (!matches_index (&real, listed) || real.end_clock != listed->end_clock
          || real.discarded != listed->discarded || real.sequence != listed->sequence)
        return;
    }

  self->table = weft_ctf_scan_add_table (self->scan, &first);
  g_array_append_vals (self->table->packets, index->data, n_usable);
  for (guint i = 0; i < n_usable; i++)
    {
      weft_ctf_table_packet (self->table, i)->entry.first_bit = first.first_bit;
      weft_ctf_table_packet (self->table, i)->entry.flags = WEFT_PACKET_UNVERIFIED;
    }
  self->scan->next_offset = g_array_index (index, WeftCtfPacket, n_usable).entry.offset;
}

static void
compare_with_index (Walker *self, const GArray *index)
{
  guint n_packets = self->table != NULL ? self->table->packets->len : 0;
  gboolean matches = TRUE;

  for (guint i = 0; matches && i < MIN (index->len, n_packets); i++)
    matches = matches_index (weft_ctf_table_packet (self->table, i),
                             &g_array_index (index, WeftCtfPacket, i));

  if (matches && index->len > n_packets)
    {
      const WeftCtfPacket *last = &g_array_index (index, WeftCtfPacket, index->len - 1);

      add_hole (self, WEFT_DIAGNOSTIC_CUT, self->file_size,
                last->entry.offset + last->size - self->file_size,
                _ ("the file ends before the last packet that its index lists"));
    }
  else if (!matches || index->len < n_packets)
    weft_ctf_index_report (
        self->scan, _ ("the index does not match its stream, so the packets were read instead"));
}

void
weft_ctf_walk (WeftCtfScan *scan)
{
  const WeftOpenOptions *options = scan->loader->options;
  const WeftSchema *schema = scan->source->schema;
  g_autoptr (WeftFields) fields = weft_fields_new ();
  g_autoptr (GArray) index = NULL;
  Walker self = { scan,
                  schema,
                  scan->file->size,
                  options->growing,
                  weft_type_has_role (schema->packet_header, WEFT_ROLE_MAGIC),
                  .fields = fields };
  gboolean has_sequence;

  if (scan->tables->len > 0)
    self.table = g_ptr_array_index (scan->tables, scan->tables->len - 1);
  else if (scan->next_offset == 0 && self.file_size > 0 && weft_ctf_is_stray (scan->file))
    {
      add_hole (&self, WEFT_DIAGNOSTIC_STRAY_FILE, 0, self.file_size,
                _ ("this file is not a stream of the trace"));
      weft_output_unprotect (scan->file->path);
      scan->next_offset = G_MAXUINT64;
    }
  else if (scan->next_offset == 0 && (index = weft_ctf_index_read (scan, &has_sequence)) != NULL
           && !options->strict)
    adopt_index (&self, index, has_sequence);

  hop_headers (&self);
  if (index != NULL && !scan->is_damaged && !self.growing)
    compare_with_index (&self, index);
}
