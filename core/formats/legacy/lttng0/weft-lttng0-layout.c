#include "core/formats/legacy/lttng0/weft-lttng0-layout.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"

#define MAGIC 0x00d6b7ed
#define V1_MAGIC_OFFSET 40
#define V2_MAGIC_OFFSET 16
#define V1_HEADER_BYTES 109
#define LITERAL_HEADER_BYTES 101
#define V1_0 WEFT_LTTNG0_VERSION (1, 0)
#define V2(minor) WEFT_LTTNG0_VERSION (2, minor)
#define SHORT_COUNTER_BITS 27
#define NO_SIZE 0xffff
/* How much of the definitions is walked to tell the two layouts of version 1.0 apart. */
#define TRIAL_BYTES (4 << 20)

/* What the top five bits of an event's first word say follows, unless they are its id. */
enum
{
  CODE_ID_SIZE_COUNTER = 29,
  CODE_ID_SIZE,
  CODE_ID
};

/* The offset of the magic, or 0. */
static guint
find_magic (const guint8 *header, gboolean *big_endian)
{
  static const guint offsets[] = { V2_MAGIC_OFFSET, V1_MAGIC_OFFSET };

  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++)
    if (weft_read_uint (header + offsets[i], 4, *big_endian = header[offsets[i]] == 0) == MAGIC)
      return offsets[i];
  return 0;
}

gboolean
weft_lttng0_has_magic (const char *path)
{
  guint8 header[WEFT_MAX_BLOCK_HEADER_BYTES] = { 0 };
  gboolean big_endian;

  weft_read_start (path, header, sizeof header);
  return find_magic (header, &big_endian) != 0;
}

guint
weft_lttng0_layout_align (const WeftLttng0Layout *self, guint size, guint alignment)
{
  if (alignment == 0)
    return 1;
  return self->version == V2 (4) || self->version == V2 (5) ? size : MIN (size, alignment);
}

gboolean
weft_lttng0_layout_has_compact (const WeftLttng0Layout *self)
{
  return self->version == V1_0 && self->counter_bits > 0 && self->counter_bits < self->data_shift
         && self->data_shift <= 32 && self->dropped_counter_bits < 32;
}

static void
pad (const WeftLttng0Layout *self, WeftEventHeader *header, guint size)
{
  weft_header_align (header, weft_lttng0_layout_align (self, size, self->alignment));
}

static void
read_v1_header (const WeftLttng0Layout *self, WeftEventHeader *header)
{
  guint64 size;

  pad (self, header, self->word_bytes);
  header->clock = weft_clock_extend (
      header->clock, weft_header_take (header, self->counter_bytes, self->big_endian),
      8 * self->counter_bytes);
  /* The document has a byte for the facility, then one for the event. */
  header->id = weft_header_take (header, 2, self->big_endian || self->is_literal);
  size = weft_header_take (header, 2, self->big_endian);
  pad (self, header, self->word_bytes);
  if (header->id == WEFT_LTTNG0_FULL_HEARTBEAT)
    { /* Its payload is its time. */
      header->clock = weft_header_take (header, 8, self->big_endian);
      size = 0;
    }
  header->body_bits = size != NO_SIZE ? (gint64) size * 8 : -1;
}

static void
read_v2_header (const WeftLttng0Layout *self, WeftEventHeader *header)
{
  guint32 word, code;

  pad (self, header, 4);
  word = weft_header_take (header, 4, self->big_endian);
  code = word >> SHORT_COUNTER_BITS;
  header->clock = weft_clock_extend (header->clock, word, SHORT_COUNTER_BITS);
  header->id = code >= CODE_ID_SIZE_COUNTER ? weft_header_take (header, 2, self->big_endian) : code;

  if (code == CODE_ID_SIZE || code == CODE_ID_SIZE_COUNTER)
    {
      guint64 size = weft_header_take (header, 2, self->big_endian);

      header->body_bits =
          8 * (gint64) (size != NO_SIZE ? size : weft_header_take (header, 4, self->big_endian));
    }
  if (code == CODE_ID_SIZE_COUNTER)
    {
      pad (self, header, 8);
      header->clock = weft_header_take (header, 8, self->big_endian);
    }
}

gboolean
weft_lttng0_read_header (const WeftStream *stream, guint packet, WeftEventHeader *header)
{
  const WeftLttng0Layout *self = stream->format_data;

  (self->version == V1_0 ? read_v1_header : read_v2_header) (self, header);
  header->time = weft_clock_to_time (stream->class->clock, header->clock);
  return header->position <= header->limit;
}

gboolean
weft_lttng0_read_compact_header (const WeftStream *stream, guint packet, WeftEventHeader *header)
{
  const WeftLttng0Layout *self = stream->format_data;
  guint shift = self->dropped_counter_bits;
  guint64 word, counter;

  pad (self, header, 4);
  word = weft_header_take (header, 4, self->big_endian);
  counter = weft_clock_extend (header->clock >> shift, word, self->counter_bits) << shift;
  /* The dropped bits must not put an event before the start of its block. */
  header->clock = MAX (header->clock, counter);
  header->id = (word & (G_MAXUINT64 >> (64 - self->data_shift))) >> self->counter_bits;
  if (header->id == WEFT_LTTNG0_FULL_HEARTBEAT)
    header->clock = weft_header_take (header, 8, self->big_endian);
  header->time = weft_clock_to_time (stream->class->clock, header->clock);
  if (header->position > header->limit)
    return FALSE;
  header->position -= 32;
  return TRUE;
}

static gboolean
parse_block (const guint8 *header, gconstpointer data, WeftBlock *block)
{
  const WeftLttng0Layout *self = data;
  gboolean is_v1 = self->version == V1_0, big = self->big_endian;
  guint64 sized;

  if (weft_read_uint (header + (is_v1 ? V1_MAGIC_OFFSET : V2_MAGIC_OFFSET), 4, big) != MAGIC)
    return FALSE;

  block->begin = weft_read_uint (header, 8, big);
  block->end = weft_read_uint (header + (is_v1 ? 16 : 8), 8, big);
  block->size = weft_read_uint (header + (is_v1 ? 36 : 56), 4, big);
  sized = weft_read_uint (header + (is_v1 ? 32 : 52), 4, big);
  block->content = self->version >= V2 (5) ? sized : block->size - MIN (sized, block->size);
  /* The tracer marks the block that it is still writing. */
  if (sized == G_MAXUINT32)
    block->content = 0;
  if (self->version >= V2 (2))
    {
      block->lost_events = weft_read_uint (header + 60, 4, big);
      block->lost_blocks = weft_read_uint (header + 64, 4, big);
    }
  if (!is_v1 && WEFT_LTTNG0_VERSION (header[20], header[21]) != self->version)
    block->refusal = _ ("a packet is of another version than the trace");
  return TRUE;
}

WeftBlockFormat
weft_lttng0_block_format (const WeftLttng0Layout *self, const WeftClock *clock)
{
  return (WeftBlockFormat){ self->header_bytes, .clock = clock, .parse = parse_block,
                            .data = self };
}

/* Whether the first block holds definitions only, and their sizes lead exactly to its end. */
static gboolean
definitions_walk (const WeftLttng0Layout *self, WeftFile *file)
{
  g_autofree guint8 *bytes = g_malloc0 (TRIAL_BYTES);
  gsize length = weft_file_read (file, 0, bytes, TRIAL_BYTES);
  WeftEventHeader header = { bytes, .position = (guint64) self->header_bytes * 8 };
  WeftBlock block = { 0 };

  parse_block (bytes, self, &block);
  header.limit = MIN (block.content, length) * 8;
  while (header.position < header.limit)
    {
      read_v1_header (self, &header);
      if (header.id > WEFT_LTTNG0_FULL_HEARTBEAT || header.body_bits < 0
          || (header.id < WEFT_LTTNG0_HEARTBEAT && header.body_bits == 0))
        return FALSE;
      header.position += header.body_bits;
    }
  return header.position == header.limit || block.content > length;
}

static gboolean
is_sound_size (guint size)
{
  return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Returns the version that the file gives itself. */
static guint
read_v1_layout (WeftLttng0Layout *self, const guint8 *header, WeftFile *file)
{
  guint version = WEFT_LTTNG0_VERSION (header[57], header[58]);
  WeftLttng0Layout literal;
  guint64 scale = weft_read_uint (header + 65, 4, self->big_endian);
  guint64 frequency = weft_read_uint (header + 69, 8, self->big_endian);

  self->version = V1_0;
  self->header_bytes = V1_HEADER_BYTES;
  self->word_bytes = header[56];
  self->counter_bytes = header[60] != 0 ? 4 : 8;
  self->alignment = header[61];
  self->dropped_counter_bits = header[62];
  self->counter_bits = header[63];
  self->data_shift = header[64];
  self->start_seconds = weft_read_uint (header + 93, 8, self->big_endian);
  self->start_ns = weft_read_uint (header + 101, 8, self->big_endian) * 1000;
  if (!g_uint64_checked_mul (&self->hz, frequency, scale))
    self->hz = 0;

  literal = *self;
  literal.is_literal = TRUE;
  literal.header_bytes = LITERAL_HEADER_BYTES;
  literal.start_seconds = weft_read_uint (header + 93, 4, self->big_endian);
  literal.start_ns = weft_read_uint (header + 97, 4, self->big_endian);
  literal.hz = scale != 0 ? frequency / scale : 0;

  if (!is_sound_size (self->word_bytes)
      || (self->alignment != 0 && !is_sound_size (self->alignment))
      || (version == V1_0 && definitions_walk (self, file)) || !definitions_walk (&literal, file))
    return version;
  *self = literal;
  return V1_0;
}

static void
read_v2_layout (WeftLttng0Layout *self, const guint8 *header)
{
  guint64 frequency = weft_read_uint (header + 40, 8, self->big_endian);
  guint64 scale = weft_read_uint (header + 48, 4, self->big_endian);

  self->version = WEFT_LTTNG0_VERSION (header[20], header[21]);
  self->header_bytes = self->version == V2 (1) ? 60 : 68;
  self->word_bytes = header[22];
  self->alignment = header[23];
  self->start_seconds = weft_read_uint (header + 24, 8, self->big_endian);
  self->start_ns = weft_read_uint (header + 32, 8, self->big_endian) * 1000;

  /* The scale turned from a factor into a divisor during the life of version 2.2. */
  if (scale == 0)
    self->hz = 0;
  else if (self->version > V2 (2)
           || (self->version == V2 (2) && frequency > 10 * WEFT_NS_PER_SECOND / scale))
    self->hz = frequency / scale;
  else if (!g_uint64_checked_mul (&self->hz, frequency, scale))
    self->hz = 0;
}

gboolean
weft_lttng0_layout_read (WeftLttng0Layout *self, WeftFile *file, GError **error)
{
  guint8 header[WEFT_MAX_BLOCK_HEADER_BYTES] = { 0 };
  gsize length = weft_file_read (file, 0, header, sizeof header);
  gboolean is_v1;
  guint version;

  *self = (WeftLttng0Layout){ 0 };
  is_v1 = find_magic (header, &self->big_endian) == V1_MAGIC_OFFSET;
  if (!is_v1)
    read_v2_layout (self, header);
  version = is_v1 ? read_v1_layout (self, header, file) : self->version;

  if (length < self->header_bytes)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_DAMAGED, _ ("%s ends within its first header"),
                 file->name);
  else if (is_v1 ? version != V1_0 : version < V2 (1) || version > V2 (6))
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_UNSUPPORTED,
                 _ ("%s is in version %u.%u of the LTTng 0.x trace format; Weft reads versions 1.0 "
                    "and 2.1 to 2.6"),
                 file->name, version >> 8, version & 0xff);
  else if (self->hz == 0)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA,
                 _ ("%s gives no usable frequency for its counter"), file->name);
  else if (!is_sound_size (self->word_bytes)
           || (self->alignment != 0 && !is_sound_size (self->alignment)))
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA,
                 _ ("%s gives a word of %u bytes and an alignment of %u, which no machine has"),
                 file->name, self->word_bytes, self->alignment);
  else
    return TRUE;
  return FALSE;
}
