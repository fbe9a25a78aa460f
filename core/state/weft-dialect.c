/* Matches a schema's event classes with a tracer's table. Names are compared here once, so that
 * reading an event needs only offsets. */
#include "core/state/weft-dialect.h"

#include <string.h>

/* Sets `wild` to what a `*` in the matching alternative stands for. */
static gboolean
match_event (const char *patterns, const char *name, char **wild)
{
  gsize name_length = strlen (name);

  for (const char *pattern = patterns;; pattern++)
    {
      gsize length = strcspn (pattern, "|");
      gsize before = strcspn (pattern, "|*");
      gsize after = before < length ? length - before - 1 : 0;

      if ((before < length ? name_length >= length : name_length == length)
          && memcmp (name, pattern, before) == 0
          && memcmp (name + name_length - after, pattern + length - after, after) == 0)
        {
          *wild = before < length ? g_strndup (name + before, name_length - before - after) : NULL;
          return TRUE;
        }
      if (*(pattern += length) == '\0')
        return FALSE;
    }
}

static WeftField
find_any (const WeftDialect *self,
          const WeftEventClass *class,
          WeftFieldScope scope,
          const char *first,
          const char *second)
{
  WeftField field = weft_decoder_find_field (self->decoder, class, scope, first);

  return field.type != NULL ? field : weft_decoder_find_field (self->decoder, class, scope, second);
}

static gboolean
is_integer (const WeftField *field)
{
  return field->type != NULL && field->type->kind == WEFT_TYPE_INTEGER;
}

/* FALSE if the class lacks a field that the meaning cannot do without. */
static gboolean
resolve_fields (const WeftDialect *self, const WeftEventClass *class, WeftReading *reading)
{
  WeftField fields[WEFT_N_SLOTS] = { 0 };
  gboolean any = FALSE;

  for (guint slot = 0; slot < WEFT_N_SLOTS; slot++)
    {
      const char *name = reading->meaning->fields[slot];
      gboolean required =
          slot == WEFT_SLOT_TID || slot == WEFT_SLOT_SUBTYPE
          || (slot == WEFT_SLOT_OTHER_TID && reading->meaning->kind != WEFT_FACT_EXEC);

      if (name == NULL)
        continue;
      fields[slot] = weft_decoder_find_field (self->decoder, class, WEFT_FIELD_SCOPE_PAYLOAD, name);
      if (required && !is_integer (&fields[slot]))
        return FALSE;
      any |= fields[slot].type != NULL;
    }
  if (any || !weft_fact_kind_is_brief (reading->meaning->kind))
    reading->fields = g_memdup2 (fields, sizeof fields);
  return TRUE;
}

static WeftReading *
resolve_readings (const WeftDialect *self, const WeftEventClass *class, const WeftMeaning *first)
{
  for (const WeftMeaning *meaning = first; meaning->events != NULL; meaning++)
    {
      WeftReading reading = { .meaning = meaning };

      if (!match_event (meaning->events, class->name, &reading.name))
        continue;
      if (resolve_fields (self, class, &reading))
        {
          if (meaning->subtype != 0)
            reading.next = resolve_readings (self, class, meaning + 1);
          return g_memdup2 (&reading, sizeof reading);
        }
      g_free (reading.name);
    }
  return NULL;
}

static WeftOrigin *
resolve_origin (const WeftDialect *self, const WeftEventClass *class)
{
  WeftOrigin origin = {
    .tid = find_any (self, class, WEFT_FIELD_SCOPE_CONTEXT, "tid", "vtid"),
    .pid = find_any (self, class, WEFT_FIELD_SCOPE_CONTEXT, "pid", "vpid"),
    .comm = weft_decoder_find_field (self->decoder, class, WEFT_FIELD_SCOPE_CONTEXT, "procname"),
    .cpu = find_any (self, class, WEFT_FIELD_SCOPE_CONTEXT, "cpu_id", "cpu"),
  };

  /* perf keeps its context at the start of the payload. */
  if (origin.tid.type == NULL)
    {
      origin.tid =
          weft_decoder_find_field (self->decoder, class, WEFT_FIELD_SCOPE_PAYLOAD, "perf_tid");
      origin.pid =
          weft_decoder_find_field (self->decoder, class, WEFT_FIELD_SCOPE_PAYLOAD, "perf_pid");
    }
  if (origin.cpu.type == NULL)
    origin.cpu =
        weft_decoder_find_field (self->decoder, class, WEFT_FIELD_SCOPE_PAYLOAD, "perf_cpu");

  if (!is_integer (&origin.tid))
    origin.tid.type = NULL;
  if (!is_integer (&origin.pid))
    origin.pid.type = NULL;
  if (!is_integer (&origin.cpu)
      || weft_type_has_role (class->stream_class->packet_context, WEFT_ROLE_CPU))
    origin.cpu.type = NULL;
  return origin.tid.type != NULL || origin.cpu.type != NULL ? g_memdup2 (&origin, sizeof origin)
                                                            : NULL;
}

static void
resolve_class (WeftDialect *self, const WeftEventClass *class)
{
  WeftClassDialect *event = &self->events[class->index];
  WeftStreamDialect *stream = &self->streams[class->stream_class->index];
  WeftFactKind kind;

  event->origin = resolve_origin (self, class);
  if (self->tracer == NULL
      || (event->reading = resolve_readings (self, class, self->tracer->meanings)) == NULL)
    return;

  kind = event->reading->meaning->kind;
  stream->has_states |= kind < WEFT_FACT_DESCRIBE;
  if (kind == WEFT_FACT_SWITCH || kind == WEFT_FACT_SWITCH_IN || kind == WEFT_FACT_SWITCH_OUT)
    {
      stream->has_switches = TRUE;
      self->switches_lack_names |= event->reading->fields[WEFT_SLOT_COMM].type == NULL;
      self->mixes_cpus |= event->origin != NULL && event->origin->cpu.type != NULL;
    }
}

static gboolean
is_linux_4_14_or_later (const WeftSchema *schema)
{
  const char *release = weft_schema_get_env (schema, "kernel_release");
  guint64 major;
  char *rest;

  if (release == NULL && (release = weft_schema_get_env (schema, "release")) == NULL)
    return FALSE;

  major = g_ascii_strtoull (release, &rest, 10);
  return major > 4 || (major == 4 && *rest == '.' && g_ascii_strtoull (rest + 1, NULL, 10) >= 14);
}

WeftDialect *
weft_dialect_new (const WeftSource *source, WeftNames *names)
{
  g_return_val_if_fail (source != NULL, NULL);

  WeftDialect *self = g_new0 (WeftDialect, 1);
  const WeftSchema *schema = source->schema;

  self->decoder = weft_decoder_ref (source->decoder);
  self->schema = schema;
  self->tracer = weft_tracer_detect (schema);
  self->names = names;
  self->events = g_new0 (WeftClassDialect, schema->event_classes->len);
  self->streams = g_new0 (WeftStreamDialect, schema->stream_classes->len);
  self->parks_at_64 = is_linux_4_14_or_later (schema);
  for (guint i = 0; i < schema->event_classes->len; i++)
    resolve_class (self, g_ptr_array_index (schema->event_classes, i));
  return self;
}

void
weft_dialect_free (WeftDialect *self)
{
  for (guint i = 0; i < self->schema->event_classes->len; i++)
    {
      WeftReading *next;

      for (WeftReading *reading = self->events[i].reading; reading != NULL; reading = next)
        {
          next = reading->next;
          g_free (reading->fields);
          g_free (reading->name);
          g_free (reading);
        }
      g_free (self->events[i].origin);
    }
  g_free (self->events);
  g_free (self->streams);
  weft_decoder_unref (self->decoder);
  g_free (self);
}
