/* CTF 1.8 knows its special fields by their names. */
#include <glib/gi18n-lib.h>

#include "core/formats/ctf/tsdl/weft-tsdl-expand.h"
#include "core/formats/ctf/weft-ctf-names.h"

static const struct
{
  const char *name;
  WeftCtfScope scope;
  WeftRole role;
} special_fields[] = {
  { "magic", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_MAGIC },
  { "uuid", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_UUID },
  { "stream_id", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_STREAM_CLASS },
  { "stream_instance_id", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_STREAM_INSTANCE },
  { "packet_size", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_PACKET_BITS },
  { "content_size", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_CONTENT_BITS },
  { "timestamp_begin", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_CLOCK },
  { "timestamp_end", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_PACKET_END },
  { "events_discarded", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_DISCARDED },
  { "packet_seq_num", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_SEQUENCE },
  { "cpu_id", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_CPU },
  { "compression_scheme", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_COMPRESSION },
  { "encryption_scheme", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_ENCRYPTION },
  { "checksum_scheme", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_CHECKSUM_SCHEME },
  { "checksum", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_CHECKSUM },
  { "id", WEFT_CTF_EVENT_HEADER, WEFT_ROLE_EVENT_ID },
  { "timestamp", WEFT_CTF_EVENT_HEADER, WEFT_ROLE_CLOCK },
};

/* Zephyr's instrumentation has no clock in its metadata, but nanoseconds in its payloads. A field
 * of that name from any other tracer may have any unit, or be the time of something else. */
static gboolean
is_instrumentation_time (const WeftTsdlExpander *self, const char *name)
{
  const WeftType *payload = self->open[0].type;

  return self->scope == WEFT_CTF_PAYLOAD && self->n_open == 1 && g_strcmp0 (name, "timestamp") == 0
         && self->stream_class->packet_context == NULL
         && (self->stream_class->event_header == NULL
             || weft_type_find_member (self->stream_class->event_header, "timestamp") < 0)
         && weft_type_find_member (payload, "callee") >= 0
         && weft_type_find_member (payload, "caller") >= 0;
}

/* WEFT_N_ROLES if there is none. */
static WeftRole
find_role (const WeftTsdlExpander *self, const char *name)
{
  if (is_instrumentation_time (self, name))
    return WEFT_ROLE_CLOCK;
  if (name == NULL || self->scope > WEFT_CTF_EVENT_HEADER
      || (self->scope != WEFT_CTF_EVENT_HEADER && self->n_open > 1))
    return WEFT_N_ROLES;

  for (guint i = 0; i < G_N_ELEMENTS (special_fields); i++)
    if (special_fields[i].scope == self->scope && strcmp (special_fields[i].name, name) == 0)
      return special_fields[i].role;
  return WEFT_N_ROLES;
}

static gboolean
can_have_role (const WeftType *type, WeftRole role)
{
  if (role == WEFT_ROLE_UUID)
    return type->kind == WEFT_TYPE_ARRAY && type->source == NULL && type->length == 16
           && type->element->kind == WEFT_TYPE_INTEGER && type->element->bits == 8;
  return weft_ctf_is_number (type) && (role != WEFT_ROLE_MAGIC || type->bits == 32);
}

/* A timestamp that names no clock has the stream's, the trace's only one, or an implied one. */
static const WeftClock *
find_clock (WeftTsdlExpander *self, const WeftTsdlTemplate *field)
{
  WeftCtfMetadata *metadata = self->binder->tree->metadata;
  GPtrArray *clocks = self->schema->clocks;
  WeftClock *clock;

  if (field->clock == NULL && self->stream_class->clock != NULL)
    return self->stream_class->clock;
  if (field->clock == NULL && clocks->len > 1)
    weft_ctf_complain (metadata, field->line,
                       _ ("a timestamp names none of the clocks; the first is used"));
  if (field->clock == NULL)
    return clocks->len > 0 ? g_ptr_array_index (clocks, 0)
                           : weft_schema_add_clock (self->schema, "default");

  if ((clock = weft_ctf_names_find (self->binder->names, &self->clocks, field->clock)) == NULL)
    {
      weft_ctf_complain (metadata, field->line,
                         _ ("the clock “%s” is not defined; nanoseconds are assumed"),
                         field->clock);
      clock = weft_schema_add_clock (self->schema, field->clock);
      weft_ctf_names_add (self->binder->names, &self->clocks, field->clock, clock);
    }
  return clock;
}

void
weft_tsdl_assign_role (WeftTsdlExpander *self, const char *name, WeftTsdlInstance field)
{
  WeftRole role = find_role (self, name);

  if (role == WEFT_N_ROLES && field.template->clock != NULL && self->scope > WEFT_CTF_PACKET_CONTEXT
      && self->scope < WEFT_CTF_N_SCOPES)
    role = WEFT_ROLE_CLOCK;
  if (role == WEFT_N_ROLES || !can_have_role (field.type, role))
    return;

  if (role == WEFT_ROLE_CLOCK)
    {
      const WeftClock *clock = find_clock (self, field.template);

      /* A stream has one time; a field of another clock is an ordinary number. */
      if (self->stream_class->clock != NULL && self->stream_class->clock != clock)
        return;
      self->stream_class->clock = clock;
      self->stream_class->is_timed_by_payload |= is_instrumentation_time (self, name);
    }
  field.type->roles |= WEFT_ROLE_BIT (role);
}
