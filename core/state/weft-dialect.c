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

/* The first of `names`, which `|` separates, that the class has. */
static WeftField
find_any (const WeftDialect *self,
          const WeftEventClass *class,
          WeftFieldScope scope,
          const char *names)
{
  WeftField field = { 0 };

  while (field.type == NULL && *names != '\0')
    {
      char name[32];
      gsize length = strcspn (names, "|");

      g_strlcpy (name, names, MIN (length + 1, sizeof name));
      field = weft_decoder_find_field (self->decoder, class, scope, name);
      names += length + (names[length] != '\0');
    }
  return field;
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
          slot == WEFT_SLOT_TID || slot == WEFT_SLOT_SUBTYPE || slot == WEFT_SLOT_PROOF
          || (slot == WEFT_SLOT_OTHER_TID && reading->meaning->kind != WEFT_FACT_EXEC);

      if (name == NULL)
        continue;
      fields[slot] = find_any (self, class, WEFT_FIELD_SCOPE_PAYLOAD, name);
      if (required && !is_integer (&fields[slot]))
        return FALSE;
      any |= fields[slot].type != NULL && slot != WEFT_SLOT_PROOF;
    }
  if (any || !weft_fact_kind_is_brief (reading->meaning->kind))
    reading->fields = g_memdup2 (fields, sizeof fields);
  return TRUE;
}

static WeftReading *
resolve_readings (const WeftDialect *self, const WeftEventClass *class, const WeftMeaning *first)
{
  for (const WeftMeaning *meaning = first; meaning != NULL && meaning->events != NULL; meaning++)
    {
      WeftReading reading = { .meaning = meaning };

      if (!match_event (meaning->events, weft_tracer_strip_subsystem (class->name), &reading.name))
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

static WeftField
find_integer (const WeftDialect *self,
              const WeftEventClass *class,
              WeftFieldScope scope,
              const char *names)
{
  WeftField field = find_any (self, class, scope, names);

  return is_integer (&field) ? field : (WeftField){ 0 };
}

/* perf and ftrace keep their context at the start of the payload, as do parts of Zephyr. */
static WeftOrigin *
resolve_origin (const WeftDialect *self, const WeftEventClass *class)
{
  const WeftFieldScope context = WEFT_FIELD_SCOPE_CONTEXT, any = WEFT_FIELD_SCOPE_ANY;
  gboolean is_instrumented = find_any (self, class, any, "thread_name").type != NULL
                             && find_integer (self, class, any, "cpu").type != NULL;
  WeftOrigin origin = {
    .tid = find_integer (self, class, context, "tid"),
    .pid = find_integer (self, class, context, "pid|vpid"),
    .comm = find_any (self, class, is_instrumented ? any : context, "procname|thread_name"),
    .cpu = find_integer (self, class, context, "cpu_id|cpu"),
    .space = find_integer (self, class, context, "pid_ns"),
    .flags = find_integer (self, class, any, "common_flags"),
  };

  if (origin.tid.type == NULL)
    origin.tid = find_integer (self, class, any, is_instrumented ? "thread_id" : "common_pid");
  if (origin.tid.type == NULL)
    origin.tid = find_integer (self, class, context, "thread_id");
  if (origin.tid.type == NULL)
    {
      origin.tid = find_integer (self, class, context, "vtid");
      if (origin.tid.type == NULL)
        origin.tid = find_integer (self, class, any, "perf_tid");
      origin.is_virtual = origin.tid.type != NULL;
    }
  if (origin.pid.type == NULL)
    origin.pid = find_integer (self, class, any, "perf_pid");
  if (!origin.is_virtual && find_integer (self, class, context, "pid").type == NULL)
    origin.pid_owner = find_integer (self, class, any, "perf_tid|vtid");

  if (origin.cpu.type == NULL)
    origin.cpu = find_integer (
        self, class, any,
        is_instrumented || (self->tracer != NULL && (self->tracer->flags & WEFT_FACT_REAL_TIME))
            ? "cpu_id|cpu"
            : "perf_cpu");
  if (weft_type_has_role (class->stream_class->packet_context, WEFT_ROLE_CPU))
    origin.cpu = (WeftField){ 0 };
  return origin.tid.type != NULL || origin.cpu.type != NULL || origin.flags.type != NULL
             ? g_memdup2 (&origin, sizeof origin)
             : NULL;
}

static void
free_readings (WeftReading *reading)
{
  for (WeftReading *next; reading != NULL; reading = next)
    {
      next = reading->next;
      g_free (reading->fields);
      g_free (reading->name);
      g_free (reading);
    }
}

static char *
spell_exit (WeftFactKind kind, const char *name)
{
  return g_strdup_printf ("%d %s", kind, name != NULL ? name : "");
}

/* An entry whose exit was not recorded would seem to last until the next one. */
static void
drop_unpaired_entries (WeftDialect *self)
{
  g_autoptr (GHashTable) declared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint n_classes = self->schema->event_classes->len;

  for (guint i = 0; i < n_classes; i++)
    {
      const WeftReading *reading = self->events[i].reading;

      if (reading != NULL)
        g_hash_table_add (
            declared,
            spell_exit (reading->meaning->kind,
                        g_strcmp0 (reading->name, "unknown") != 0 ? reading->name : NULL));
    }
  for (guint i = 0; i < n_classes; i++)
    {
      const WeftReading *reading = self->events[i].reading;
      WeftFactKind kind = reading != NULL ? reading->meaning->kind : WEFT_FACT_NONE;
      g_autofree char *own = NULL;
      g_autofree char *common = NULL;

      if (kind != WEFT_FACT_SYSCALL_ENTRY && kind != WEFT_FACT_IRQ_ENTRY
          && kind != WEFT_FACT_SOFTIRQ_ENTRY && kind != WEFT_FACT_TIMER_BEGIN)
        continue;
      own = spell_exit (kind + 1, reading->name);
      common = spell_exit (kind + 1, NULL);
      if (!g_hash_table_contains (declared, own) && !g_hash_table_contains (declared, common))
        g_clear_pointer (&self->events[i].reading, free_readings);
    }
}

static gboolean
is_hint (const WeftReading *reading)
{
  return reading != NULL && reading->meaning->kind >= WEFT_FACT_TIMER_BEGIN
         && reading->meaning->kind <= WEFT_FACT_RECEIVE;
}

static void
note_abilities (WeftDialect *self, const WeftEventClass *class)
{
  const WeftClassDialect *event = &self->events[class->index];
  WeftStreamDialect *stream = &self->streams[class->stream_class->index];

  for (const WeftReading *reading = event->reading; reading != NULL; reading = reading->next)
    {
      WeftFactKind kind = reading->meaning->kind;

      stream->has_states |= kind < WEFT_FACT_DESCRIBE && !is_hint (reading);
      self->sees_interrupts |= kind == WEFT_FACT_IRQ_ENTRY;
      self->switches_lack_names |=
          kind == WEFT_FACT_DESCRIBE && self->tracer->more_meanings != NULL;
      if ((kind == WEFT_FACT_WAKING || kind == WEFT_FACT_WAKE)
          && strstr (class->name, "_new") == NULL)
        {
          self->flags |= WEFT_FACT_HAS_WAKEUPS;
          self->sees_interrupts |= event->origin != NULL && event->origin->flags.type != NULL;
        }
      if (kind >= WEFT_FACT_SWITCH && kind <= WEFT_FACT_SWITCH_IN)
        {
          stream->has_switches = TRUE;
          self->flags &= ~WEFT_FACT_NO_SWITCHES;
          self->switches_lack_names |= reading->fields[WEFT_SLOT_COMM].type == NULL;
          self->mixes_cpus |= event->origin != NULL && event->origin->cpu.type != NULL;
        }
    }
}

static void
resolve_classes (WeftDialect *self)
{
  const GPtrArray *classes = self->schema->event_classes;

  for (guint i = 0; i < classes->len; i++)
    {
      self->events[i].origin = resolve_origin (self, classes->pdata[i]);
      if (self->tracer != NULL)
        self->events[i].reading =
            resolve_readings (self, classes->pdata[i], self->tracer->meanings)
                ?: resolve_readings (self, classes->pdata[i], self->tracer->more_meanings);
    }
  drop_unpaired_entries (self);
  for (guint i = 0; i < classes->len; i++)
    note_abilities (self, classes->pdata[i]);

  for (guint i = 0; i < classes->len; i++)
    {
      const WeftStreamClass *stream = ((WeftEventClass *) classes->pdata[i])->stream_class;

      /* Another channel's events may be folded out of step with a CPU's interrupts. */
      if (is_hint (self->events[i].reading) && !self->streams[stream->index].has_states)
        g_clear_pointer (&self->events[i].reading, free_readings);
      /* So that it does not get the CPU of the event before it. */
      if (self->mixes_cpus && self->events[i].origin == NULL)
        self->events[i].origin = g_new0 (WeftOrigin, 1);
      self->streams[stream->index].has_thread =
          weft_type_find_member (stream->packet_context, "thread_id") >= 0;
    }
}

static gboolean
is_at_least_linux (const WeftSchema *schema, guint64 major, guint64 minor)
{
  const char *release = weft_schema_get_env (schema, "kernel_release");
  guint64 first;
  char *rest;

  if (release == NULL && (release = weft_schema_get_env (schema, "release")) == NULL)
    return FALSE;

  first = g_ascii_strtoull (release, &rest, 10);
  return first > major
         || (first == major && *rest == '.' && g_ascii_strtoull (rest + 1, NULL, 10) >= minor);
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
  self->machine = weft_schema_get_env (schema, "machine");
  self->parks_at_64 = is_at_least_linux (schema, 4, 14);
  self->parks_at_512 = is_at_least_linux (schema, 3, 9) && !self->parks_at_64;
  self->knows_release = is_at_least_linux (schema, 1, 0);
  self->marks_preemption = is_at_least_linux (schema, 4, 17);
  self->flags = self->tracer != NULL ? self->tracer->flags | WEFT_FACT_NO_SWITCHES : 0;
  self->streams_start_together = self->tracer != NULL
                                 && (self->tracer->streams_start_together
                                     || weft_schema_get_env (schema, "overwritten") != NULL);
  resolve_classes (self);
  return self;
}

void
weft_dialect_free (WeftDialect *self)
{
  for (guint i = 0; i < self->schema->event_classes->len; i++)
    {
      free_readings (self->events[i].reading);
      g_free (self->events[i].origin);
    }
  g_free (self->events);
  g_free (self->streams);
  weft_decoder_unref (self->decoder);
  g_free (self);
}
