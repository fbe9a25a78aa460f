#include "core/rules/weft-rule-reader.h"

#include "core/rules/weft-rules-syntax.h"

#define MAX_TEXT_BYTES 256

struct _WeftRuleReader
{
  const WeftRules *rules;
  GHashTable *numbers; /* for each event class met, a GArray with the numbers of its rules */
  GByteArray *readings;
  WeftFields *fields;

  WeftFields *packet_fields;
  const WeftStream *stream; /* and the packet that those are of */
  guint32 packet;
  gboolean has_packet;
};

WeftRuleReader *
weft_rule_reader_new (const WeftRules *rules)
{
  WeftRuleReader self = { rules,
                          g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref),
                          g_byte_array_new (), weft_fields_new (), weft_fields_new () };

  return g_memdup2 (&self, sizeof self);
}

void
weft_rule_reader_free (WeftRuleReader *self)
{
  g_hash_table_unref (self->numbers);
  g_byte_array_unref (self->readings);
  weft_fields_free (self->fields);
  weft_fields_free (self->packet_fields);
  g_free (self);
}

static GArray *
find_rules (const WeftRules *rules, const WeftEventClass *class)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < rules->rules->len; i++)
    if (g_pattern_match_simple (((WeftRule *) g_ptr_array_index (rules->rules, i))->event,
                                class->name))
      g_array_append_val (numbers, i);
  return numbers;
}

gboolean
weft_rules_apply_to (const WeftRules *rules, const WeftEventClass *class)
{
  g_autoptr (GArray) numbers = find_rules (rules, class);

  return numbers->len > 0;
}

gboolean
weft_rules_schedule (const WeftRules *rules, const WeftSource *source)
{
  g_return_val_if_fail (rules != NULL, FALSE);
  g_return_val_if_fail (source != NULL, FALSE);

  for (guint i = 0; i < source->schema->event_classes->len; i++)
    {
      g_autoptr (GArray) numbers =
          find_rules (rules, g_ptr_array_index (source->schema->event_classes, i));

      for (guint j = 0; j < numbers->len; j++)
        if (((WeftRule *) g_ptr_array_index (rules->rules, g_array_index (numbers, guint, j)))
                ->target
            == WEFT_TARGET_CPU_THREAD)
          return TRUE;
    }
  return FALSE;
}

static const WeftValue *
descend (const WeftValue *value, const WeftTerm *step)
{
  for (; step != NULL; step = step->right)
    {
      value = weft_value_find_member (value, step->name);
      if (step->left != NULL)
        value = weft_value_get_child (value, step->left->constant.number);
    }
  return value;
}

static const WeftValue *
find_in_packet (WeftRuleReader *self, const WeftEvent *event, const WeftTerm *path)
{
  const WeftStream *stream = event->stream;
  const WeftValue *value;

  if (self->stream != stream || self->packet != event->packet)
    {
      const WeftPacket *packet = weft_stream_packet (stream, event->packet);
      WeftPacketInfo info;

      self->stream = stream;
      self->packet = event->packet;
      self->has_packet = weft_decoder_read_packet (stream->source->decoder,
                                                   g_ptr_array_index (stream->files, packet->file),
                                                   packet->offset, self->packet_fields, &info)
                         == WEFT_DECODE_OK;
    }
  if (!self->has_packet)
    return NULL;
  value = descend (self->packet_fields->payload, path);
  return value != NULL ? value : descend (self->packet_fields->context, path);
}

static WeftDatum
read_operand (WeftRuleReader *self, const WeftEvent *event, const WeftTerm *operand)
{
  const WeftTerm *path = operand->right;
  const WeftValue *value =
      operand->kind == WEFT_TERM_FIELD ? descend (self->fields->payload, path) : NULL;

  if (value == NULL)
    value = descend (self->fields->context, path);
  if (value != NULL || operand->kind == WEFT_TERM_FIELD)
    return weft_datum_from_value (value);

  value = find_in_packet (self, event, path);
  if (value == NULL && g_str_equal (path->name, "cpu")
      && (value = weft_value_find_member (self->fields->context, "cpu_id")) == NULL)
    return weft_datum_from_number (MAX (event->stream->cpu, 0));
  return weft_datum_from_value (value);
}

static void
append (GByteArray *readings, WeftDatum datum)
{
  WeftReadingHead head = { datum.number,
                           datum.text != NULL ? MIN (datum.length, MAX_TEXT_BYTES) : G_MAXUINT32,
                           datum.kind, datum.is_hex };

  g_byte_array_append (readings, (const guint8 *) &head, sizeof head);
  if (datum.text != NULL)
    g_byte_array_append (readings, (const guint8 *) datum.text, head.length);
}

const GByteArray *
weft_rule_reader_read (WeftRuleReader *self, const WeftEvent *event)
{
  GArray *numbers = g_hash_table_lookup (self->numbers, event->class);

  if (numbers == NULL)
    g_hash_table_insert (self->numbers, (gpointer) event->class,
                         numbers = find_rules (self->rules, event->class));
  if (numbers->len == 0)
    return NULL;

  weft_event_decode (event, self->fields);
  g_byte_array_set_size (self->readings, 0);
  for (guint i = 0; i < numbers->len; i++)
    {
      const WeftRule *rule =
          g_ptr_array_index (self->rules->rules, g_array_index (numbers, guint, i));

      append (self->readings, weft_datum_from_number (g_array_index (numbers, guint, i)));
      for (guint j = 0; j < rule->operands->len; j++)
        append (self->readings, read_operand (self, event, g_ptr_array_index (rule->operands, j)));
    }
  append (self->readings, weft_datum_from_number (WEFT_END_OF_RULES));
  return self->readings;
}
