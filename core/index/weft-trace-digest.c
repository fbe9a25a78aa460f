#include "core/index/weft-trace-digest.h"

#include <time.h>

#include "core/base/weft-pack.h"

#define SAMPLE_BYTES 1024

static void
digest_number (GChecksum *digest, guint64 number)
{
  g_checksum_update (digest, (const guchar *) &number, sizeof number);
}

static void
digest_text (GChecksum *digest, const char *text)
{
  g_checksum_update (digest, (const guchar *) (text != NULL ? text : ""),
                     text != NULL ? (gssize) strlen (text) + 1 : 1);
}

static void
digest_type (GByteArray *out, const WeftType *type)
{
  weft_pack_number (out, type != NULL);
  if (type == NULL)
    return;

  weft_pack_number (out, type->kind | type->is_signed << 4 | type->big_endian << 5
                             | type->mirrored << 6 | type->encoding << 7
                             | (guint64) type->roles << 10);
  weft_pack_number (out, type->bits | (guint64) type->unit_bits << 32);
  weft_pack_number (out, type->align);
  weft_pack_number (out, type->source != NULL ? type->source->reg : type->length);
  weft_pack_number (out, type->reg);
  weft_pack_number (out, type->base | type->labels_are_bits << 8 | type->exponent_bits << 9);
  for (guint i = 0; type->labels != NULL && i < type->labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (type->labels, WeftLabel, i);

      weft_pack_string (out, label->name);
      g_byte_array_append (out, (const guint8 *) &label->bounds, sizeof label->bounds);
    }
  digest_type (out, type->prefix);
  digest_type (out, type->element);
  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      const WeftMember *member = weft_type_member (type, i);

      weft_pack_string (out, member->name != NULL ? member->name : "");
      if (member->selectors != NULL)
        g_byte_array_append (out, (guint8 *) member->selectors->data,
                             member->selectors->len * sizeof (WeftBounds));
      digest_type (out, member->type);
    }
}

/* The schema, rather than its file, because each format keeps that in another place. */
static void
digest_schema (GChecksum *digest, const WeftSchema *schema)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();

  weft_pack_string (out, schema->format);
  digest_type (out, schema->packet_header);
  for (guint i = 0; i < schema->env->len; i++)
    {
      weft_pack_string (out, g_array_index (schema->env, WeftEnvEntry, i).key);
      weft_pack_string (out, g_array_index (schema->env, WeftEnvEntry, i).value);
    }
  for (guint i = 0; i < schema->stream_classes->len; i++)
    {
      const WeftStreamClass *class = g_ptr_array_index (schema->stream_classes, i);

      weft_pack_number (out, class->clock != NULL ? class->clock->frequency : 0);
      weft_pack_after (out, class->clock != NULL ? weft_clock_to_time (class->clock, 0) : 0, 0);
      digest_type (out, class->packet_context);
      digest_type (out, class->event_header);
      digest_type (out, class->event_context);
    }
  for (guint i = 0; i < schema->event_classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (schema->event_classes, i);

      weft_pack_string (out, class->name);
      weft_pack_number (out, class->id);
      weft_pack_number (out, class->log_level);
      weft_pack_number (out, class->stream_class->index);
      digest_type (out, class->context);
      digest_type (out, class->payload);
    }
  g_checksum_update (digest, out->data, out->len);
}

/* Reading all of a file would take as long as indexing it. No write leaves its change time as it
 * was; the samples are for file systems whose times are coarse. */
static void
digest_file (GChecksum *digest, WeftFile *file)
{
  guint8 sample[SAMPLE_BYTES];

  digest_text (digest, file->name);
  digest_number (digest, file->size);
  digest_number (digest, file->inode);
  digest_number (digest, file->modified_ns);
  digest_number (digest, file->changed_ns);
  for (guint part = 0; part <= 2; part++)
    digest_number (
        digest,
        weft_checksum (sample, weft_file_read (
                                   file, (MAX (file->size, SAMPLE_BYTES) - SAMPLE_BYTES) / 2 * part,
                                   sample, SAMPLE_BYTES)));
}

static void
digest_stream (GChecksum *digest, const WeftStream *stream)
{
  digest_text (digest, stream->source->name);
  digest_text (digest, stream->channel);
  digest_number (digest, stream->cpu);
  digest_number (digest, stream->source->index);
  digest_number (digest, stream->source->machine);
  g_checksum_update (digest, (const guchar *) &stream->map, sizeof stream->map);
  digest_number (digest, stream->packets->len);
  if (stream->packets->len > 0)
    digest_number (digest, weft_checksum ((const guint8 *) stream->packets->data,
                                          stream->packets->len * sizeof (WeftPacket)));
  for (guint i = 0; i < stream->files->len; i++)
    digest_file (digest, g_ptr_array_index (stream->files, i));
}

char *
weft_trace_digest (const WeftTrace *trace)
{
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA1);
  struct tm local = { 0 };

  /* A filter may name a time of day. */
  localtime_r (&(time_t){ trace->range.begin / WEFT_NS_PER_SECOND }, &local);
  digest_number (digest, local.tm_gmtoff);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSchema *schema = weft_trace_source (trace, i)->schema;

      digest_number (digest, i);
      if (i == 0 || schema != weft_trace_source (trace, i - 1)->schema)
        digest_schema (digest, schema);
    }
  for (guint i = 0; i < trace->streams->len; i++)
    digest_stream (digest, weft_trace_stream (trace, i));
  return g_strdup (g_checksum_get_string (digest));
}
