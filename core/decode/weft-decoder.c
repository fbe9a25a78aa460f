#include "core/decode/weft-decoder-private.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-limits.h"
#include "core/decode/weft-bits.h"

#define FIRST_HEADER_BYTES 256

static gboolean
is_header_field (const WeftType *type, WeftRole role)
{
  return type->kind == WEFT_TYPE_INTEGER && type->roles == WEFT_ROLE_BIT (role) && type->bits > 0
         && (type->bits <= 57 || (type->bits <= 64 && type->align >= 8)) && type->unit_bits == 0
         && !type->is_signed && !type->mirrored && (role == WEFT_ROLE_EVENT_ID || type->reg == 0);
}

/* The struct of one timestamp that the ids from 0 up select in LTTng's header, or NULL. */
static const WeftType *
find_short_form (const WeftType *variant, const WeftType *id, guint64 *max_id)
{
  const WeftMember *option;

  if (variant->kind != WEFT_TYPE_VARIANT || variant->source != id
      || weft_type_n_members (variant) == 0)
    return NULL;

  option = weft_type_member (variant, 0);
  if (option->selectors == NULL || option->selectors->len == 0
      || g_array_index (option->selectors, WeftBounds, 0).low != 0
      || option->type->kind != WEFT_TYPE_STRUCT || weft_type_n_members (option->type) != 1)
    return NULL;

  *max_id = g_array_index (option->selectors, WeftBounds, 0).high;
  return option->type;
}

static WeftHeaderField
plan_header_field (const WeftType *type)
{
  return (WeftHeaderField){ weft_bits_mask (type->bits), type->bits };
}

static WeftShortHeader
plan_short_header (const WeftStreamClass *class)
{
  WeftShortHeader plan = { .max_id = G_MAXUINT64 };
  const WeftType *first, *second, *short_form;

  if (class->read_header != NULL || class->clock == NULL
      || weft_type_n_members (class->event_header) != 2)
    return plan;

  first = weft_type_member (class->event_header, 0)->type;
  second = weft_type_member (class->event_header, 1)->type;
  plan.align_masks[0] = class->event_header->align - 1;
  plan.align_masks[1] = second->align - 1;
  if ((short_form = find_short_form (second, first, &plan.max_id)) != NULL)
    {
      plan.align_masks[1] |= short_form->align - 1;
      second = weft_type_member (short_form, 0)->type;
    }

  plan.id_first = is_header_field (first, WEFT_ROLE_EVENT_ID);
  plan.applies = first->big_endian == second->big_endian
                 && (plan.id_first ? is_header_field (second, WEFT_ROLE_CLOCK)
                                   : is_header_field (first, WEFT_ROLE_CLOCK)
                                         && is_header_field (second, WEFT_ROLE_EVENT_ID));
  if (!plan.applies)
    return plan;

  plan.id = plan_header_field (plan.id_first ? first : second);
  plan.stamp = plan_header_field (plan.id_first ? second : first);
  plan.big_endian = first->big_endian;
  plan.bits[0] = first->bits;
  plan.bits[1] = second->bits;
  plan.id_register = (plan.id_first ? first : second)->reg;
  plan.is_packed = plan.id_first && !plan.big_endian && plan.align_masks[0] < 8
                   && (first->bits & plan.align_masks[1]) == 0 && plan.align_masks[1] < 8
                   && (first->bits + second->bits) % 8 == 0 && first->bits + second->bits <= 64;
  return plan;
}

static gboolean
has_register (const WeftType *type)
{
  if (type == NULL)
    return FALSE;

  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (has_register (weft_type_member (type, i)->type))
      return TRUE;
  return type->reg != 0 || has_register (type->element);
}

static void
plan_event (WeftDecoder *self,
            const WeftEventClass *class,
            const WeftCompiler *context,
            const WeftOp *context_program)
{
  WeftEventPlan *plan = &self->events[class->index];
  g_auto (WeftCompiler) compiler;

  weft_compiler_init_after (&compiler, context, context_program);
  plan->class = class;
  plan->first_location = self->locations->len;
  weft_compiler_add_scope (&compiler, class->context, self->locations);
  weft_compiler_add_scope (&compiler, class->payload, self->locations);
  plan->program = weft_compiler_finish (&compiler);
}

static WeftIdPlan
plan_id (const WeftEventPlan *event, const WeftShortHeader *header)
{
  const WeftOp *first = event->program;
  WeftIdPlan plan = { event->class, 0, 0, G_MAXUINT32, event->class->index };

  if (first->code == WEFT_OP_RUN && first[1].code == WEFT_OP_END)
    {
      plan.align_mask = first->align - 1;
      plan.bits = first->bits;
    }
  else if (first->code != WEFT_OP_END)
    plan.bits = WEFT_BITS_MAX;
  if (header->is_packed && plan.align_mask < 8 && plan.bits % 8 == 0 && plan.bits < G_MAXUINT32)
    plan.packed_bytes = (header->bits[0] + header->bits[1] + plan.bits) / 8;
  return plan;
}

static void
plan_ids (WeftDecoder *self, const WeftStreamClass *class, WeftStreamPlan *plan)
{
  /* Sparse ids are left to the schema's hash table. */
  guint64 max_ids = 256 + (guint64) 64 * class->event_classes->len;

  for (guint i = 0; i < class->event_classes->len; i++)
    {
      const WeftEventClass *event = g_ptr_array_index (class->event_classes, i);

      if (event->id < max_ids)
        plan->n_ids = MAX (plan->n_ids, event->id + 1);
    }
  plan->by_id = g_new (WeftIdPlan, plan->n_ids);
  for (guint64 id = 0; id < plan->n_ids; id++)
    plan->by_id[id] = (WeftIdPlan){ NULL, 0, WEFT_BITS_MAX, G_MAXUINT32 };
  for (guint i = 0; i < class->event_classes->len; i++)
    {
      const WeftEventClass *event = g_ptr_array_index (class->event_classes, i);

      if (event->id < plan->n_ids)
        plan->by_id[event->id] = plan_id (&self->events[event->index], &plan->short_header);
    }
}

static void
plan_stream (WeftDecoder *self, const WeftStreamClass *class, gboolean header_has_register)
{
  WeftStreamPlan *plan = &self->streams[class->index];
  g_auto (WeftCompiler) header;
  g_auto (WeftCompiler) context;

  weft_compiler_init (&header);
  weft_compiler_add_scope (&header, class->event_header, NULL);
  plan->header = weft_compiler_finish (&header);
  plan->short_header = plan_short_header (class);
  plan->reads_packet_scopes = header_has_register || has_register (class->packet_context);

  weft_compiler_init (&context);
  plan->first_location = self->locations->len;
  weft_compiler_add_scope (&context, class->event_context, self->locations);
  plan->context = weft_compiler_finish (&context);

  for (guint i = 0; i < class->event_classes->len; i++)
    plan_event (self, g_ptr_array_index (class->event_classes, i), &context, plan->context);
  plan_ids (self, class, plan);
}

WeftDecoder *
weft_decoder_new (WeftSchema *schema)
{
  g_return_val_if_fail (schema != NULL, NULL);

  WeftDecoder *self = g_atomic_rc_box_new0 (WeftDecoder);
  gboolean header_has_register = has_register (schema->packet_header);

  self->schema = weft_schema_ref (schema);
  self->streams = g_new0 (WeftStreamPlan, schema->stream_classes->len);
  self->events = g_new0 (WeftEventPlan, schema->event_classes->len);
  self->locations = g_array_new (FALSE, FALSE, sizeof (WeftLocation));
  for (guint i = 0; i < schema->stream_classes->len; i++)
    plan_stream (self, g_ptr_array_index (schema->stream_classes, i), header_has_register);
  return self;
}

static void
decoder_clear (gpointer data)
{
  WeftDecoder *self = data;

  for (guint i = 0; i < self->schema->stream_classes->len; i++)
    {
      g_free (self->streams[i].header);
      g_free (self->streams[i].context);
      g_free (self->streams[i].by_id);
    }
  for (guint i = 0; i < self->schema->event_classes->len; i++)
    g_free (self->events[i].program);
  g_free (self->streams);
  g_free (self->events);
  g_array_unref (self->locations);
  weft_schema_unref (self->schema);
}

WEFT_DEFINE_COUNTED (WeftDecoder, weft_decoder, decoder_clear)

void
weft_registers_reserve (guint64 **registers, guint *capacity, const WeftSchema *schema)
{
  g_return_if_fail (schema != NULL);

  if (*capacity >= schema->n_registers)
    return;

  *registers = g_renew (guint64, *registers, schema->n_registers);
  memset (*registers + *capacity, 0, (schema->n_registers - *capacity) * sizeof (guint64));
  *capacity = schema->n_registers;
}

static const WeftStreamClass *
pick_stream_class (const WeftSchema *schema, const WeftPacketInfo *info)
{
  if (info->roles & WEFT_ROLE_BIT (WEFT_ROLE_STREAM_CLASS))
    return weft_schema_find_stream_class (schema, info->value[WEFT_ROLE_STREAM_CLASS]);
  if (schema->stream_classes->len == 1)
    return g_ptr_array_index (schema->stream_classes, 0);
  return weft_schema_find_stream_class (schema, 0);
}

static WeftDecodeStatus
read_packet_scopes (const WeftSchema *schema, WeftValueReader *reader)
{
  WeftPacketInfo *info = reader->info;
  WeftDecodeStatus status = weft_value_reader_add_root (reader, schema->packet_header, NULL);
  WeftDecodeStatus context_status;

  if (status == WEFT_DECODE_OK && (info->class = pick_stream_class (schema, info)) == NULL)
    status = WEFT_DECODE_UNKNOWN_ID;
  context_status = weft_value_reader_add_root (
      reader, info->class != NULL ? info->class->packet_context : NULL, NULL);
  weft_fields_finish (reader->fields);
  info->first_bit = reader->position;
  return status != WEFT_DECODE_OK ? status : context_status;
}

WeftDecodeStatus
weft_decoder_read_packet (const WeftDecoder *self,
                          WeftFile *file,
                          guint64 offset,
                          WeftFields *fields,
                          WeftPacketInfo *info)
{
  weft_registers_reserve (&fields->registers, &fields->n_registers, self->schema);
  for (gsize size = FIRST_HEADER_BYTES;; size *= 8)
    {
      WeftValueReader reader = { .registers = fields->registers, .fields = fields, .info = info };
      WeftDecodeStatus status;
      guint8 *data;

      weft_fields_begin (fields);
      memset (info, 0, sizeof *info);
      reader.data = data = weft_fields_allocate (fields, size + WEFT_BITS_SLACK);
      reader.limit = (guint64) weft_file_read (file, offset, data, size) * 8;
      status = read_packet_scopes (self->schema, &reader);
      if (status != WEFT_DECODE_SHORT || reader.limit < size * 8
          || offset + reader.position / 8 > file->size)
        return status;
      if (size >= WEFT_MAX_EVENT_BYTES)
        return WEFT_DECODE_TOO_LARGE;
    }
}

const char *
weft_decode_status_describe (WeftDecodeStatus status)
{
  switch (status)
    {
    case WEFT_DECODE_SHORT:
      return _ ("a field reaches past the end of the data");
    case WEFT_DECODE_UNKNOWN_ID:
      return _ ("an id is not in the metadata");
    case WEFT_DECODE_BAD_SELECTOR:
      return _ ("a variant has no option for its tag");
    case WEFT_DECODE_BAD_INTEGER:
      return _ ("a variable-length integer exceeds 64 bits");
    case WEFT_DECODE_EMPTY:
      return _ ("an event has no bits");
    case WEFT_DECODE_TOO_LARGE:
      return _ ("an event exceeds the limit of 64 MiB or 2 million values");
    case WEFT_DECODE_IMPLAUSIBLE:
      return _ ("zeros or garbage stand in the place of events");
    default:
      return _ ("no fault");
    }
}
