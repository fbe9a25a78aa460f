/* The metadata of a cut. */
#include "core/schema/weft-cut-env.h"
#include "core/share/weft-ctf-writer-private.h"

gboolean
weft_ctf_declares (const WeftCtfWriting *writing,
                   const WeftSource *source,
                   const WeftEventClass *class)
{
  return writing->filter == NULL
         || weft_index_get_dialect (writing->index, source)->events[class->index].reading == NULL
         || weft_filter_wants_class (writing->filter, source, class);
}

/* `value` may be NULL. */
static void
put_env (GString *out, const char *key, const char *value)
{
  g_autofree char *identifier = weft_ctf_make_identifier (key);

  if (value == NULL)
    return;
  g_string_append_printf (out, "%s = ", identifier);
  if (g_ascii_string_to_signed (value, 10, 0, G_MAXINT64, NULL, NULL)
      && (value[0] > '0' || g_str_equal (value, "0")))
    g_string_append (out, value);
  else
    weft_ctf_put_quoted (out, value);
  g_string_append (out, ";\n");
}

static void
add_name (gpointer tid, gpointer name, gpointer lines)
{
  g_autofree char *line = g_strdelimit (g_strdup (name), "\n", ' ');

  g_string_append_printf (lines, "%d %s\n", GPOINTER_TO_INT (tid), line);
}

static void
describe_state (const WeftCtfWriter *self, GString *out)
{
  g_autoptr (GString) names = g_string_new (NULL);

  if (self->source->thread_names != NULL)
    g_hash_table_foreach (self->source->thread_names, add_name, names);
  put_env (out, WEFT_ENV_NAMES, names->len > 0 ? names->str : NULL);
  put_env (out, WEFT_ENV_OPENING, self->lacks_states ? NULL : self->opening);
  for (guint i = 0; i < self->streams->len; i++)
    {
      const WeftStream *stream = g_ptr_array_index (self->streams, i);
      g_autofree char *key = g_strdup_printf (WEFT_ENV_RUNNER "%d", MAX (stream->cpu, 0));
      g_autofree char *line = g_strconcat ("\n", key, " = ", NULL);

      /* Two channels may both have a CPU's switches. */
      if (self->runners->pdata[i] != NULL && strstr (out->str, line) == NULL)
        put_env (out, key, self->runners->pdata[i]);
    }
}

static void
describe_env (const WeftCtfWriter *self, GString *out)
{
  const WeftSchema *schema = self->source->schema;

  g_string_append (out, "env {\n");
  for (guint i = 0; i < schema->env->len; i++)
    {
      const WeftEnvEntry *entry = &g_array_index (schema->env, WeftEnvEntry, i);

      if (!g_str_has_prefix (entry->key, WEFT_ENV_STATE))
        put_env (out, entry->key, entry->value);
    }
  if (weft_schema_get_env (schema, WEFT_ENV_CUT_FROM) == NULL)
    put_env (out, WEFT_ENV_CUT_FROM, schema->format);
  if (self->lacks_states && weft_schema_get_env (schema, WEFT_ENV_THINNED_BY) == NULL)
    put_env (out, WEFT_ENV_THINNED_BY, weft_filter_get_text (self->writing->filter));
  describe_state (self, out);
  g_string_append (out, "};\n\n");
}

static void
describe_scope (const WeftCtfWriter *self, GString *out, const char *name, const WeftType *type)
{
  if (weft_type_n_members (type) == 0)
    return;
  g_string_append_printf (out, "%s := struct {\n", name);
  weft_ctf_fields_declare (self->fields, out, type, NULL);
  g_string_append (out, "};\n");
}

static void
describe_stream (const WeftCtfWriter *self, GString *out, const WeftStreamClass *class)
{
  static const char *const packet_names[] = { "timestamp_begin", "timestamp_end",
                                              "packet_size",     "content_size",
                                              "packet_seq_num",  "events_discarded",
                                              "cpu_id",          NULL };
  const WeftCtfLayout *layout = &self->layouts[class->index];
  gboolean has_time = self->writing->trace->has_time;

  g_string_append_printf (out,
                          "stream {\nid = %u;\npacket.context := struct {\n%s"
                          "uint64_t content_size;\nuint64_t packet_size;\n"
                          "uint64_t packet_seq_num;\nuint64_t events_discarded;\n%s",
                          class->index,
                          has_time ? "time_t timestamp_begin;\ntime_t timestamp_end;\n" : "",
                          layout->has_cpu ? "uint32_t cpu_id;\n" : "");
  weft_ctf_fields_declare (self->fields, out, &layout->extras, packet_names);
  g_string_append_printf (out, "};\nevent.header := struct {\nuint32_t id;\n%s};\n",
                          has_time ? "time_t timestamp;\n" : "");
  if (layout->adds_thread)
    {
      g_string_append (out, "event.context := struct {\n"
                            "integer { size = 64; align = 8; signed = 1; } _tid;\n"
                            "string _procname;\n");
      weft_ctf_fields_declare (self->fields, out, class->event_context,
                               (const char *const[]){ "tid", "procname", NULL });
      g_string_append (out, "};\n");
    }
  else
    describe_scope (self, out, "event.context", class->event_context);
  g_string_append (out, "};\n\n");
}

/* babeltrace2 2.0.4 aborts on a sequence or a variant in an event's own context. */
static void
describe_joined_scopes (const WeftCtfWriter *self, GString *out, const WeftEventClass *class)
{
  g_autoptr (GPtrArray) taken = g_ptr_array_new ();

  for (guint i = 0; i < weft_type_n_members (class->payload); i++)
    if (weft_type_member (class->payload, i)->name != NULL)
      g_ptr_array_add (taken, (char *) weft_type_member (class->payload, i)->name);
  g_ptr_array_add (taken, NULL);
  g_string_append (out, "fields := struct {\n");
  weft_ctf_fields_declare (self->fields, out, class->context, (const char *const *) taken->pdata);
  weft_ctf_fields_declare (self->fields, out, class->payload, NULL);
  g_string_append (out, "};\n");
}

static void
describe_event (const WeftCtfWriter *self, GString *out, const WeftEventClass *class)
{
  g_string_append (out, "event {\nname = ");
  weft_ctf_put_quoted (out, class->name);
  g_string_append_printf (out, ";\nid = %u;\nstream_id = %u;\n", class->index + 1,
                          class->stream_class->index);
  if (class->log_level >= 0)
    g_string_append_printf (out, "loglevel = %d;\n", class->log_level);
  if (weft_ctf_type_has_references (class->context))
    describe_joined_scopes (self, out, class);
  else
    {
      describe_scope (self, out, "context", class->context);
      describe_scope (self, out, "fields", class->payload);
    }
  g_string_append (out, "};\n\n");
}

GString *
weft_ctf_describe (const WeftCtfWriter *self)
{
  const WeftSchema *schema = self->source->schema;
  GString *out = g_string_new ("/* CTF 1.8 */\n\n"
                               "typealias integer { size = 32; align = 8; } := uint32_t;\n"
                               "typealias integer { size = 64; align = 8; } := uint64_t;\n\n"
                               "trace {\nmajor = 1;\nminor = 8;\nbyte_order = le;\n"
                               "packet.header := struct {\nuint32_t magic;\nuint32_t stream_id;\n"
                               "uint32_t stream_instance_id;\n};\n};\n\n");

  describe_env (self, out);
  if (self->writing->trace->has_time)
    g_string_append_printf (
        out,
        "clock {\nname = axis;\nuuid = \"%s\";\nfreq = 1000000000;\n"
        "offset_s = %" G_GINT64_FORMAT ";\nabsolute = %s;\n};\n\n"
        "typealias integer { size = 64; align = 8; map = clock.axis.value; } := time_t;\n\n",
        self->writing->clock_uuid, self->origin_seconds,
        self->writing->trace->has_wall_clock ? "true" : "false");
  for (guint i = 0; i < schema->stream_classes->len; i++)
    describe_stream (self, out, g_ptr_array_index (schema->stream_classes, i));
  for (guint i = 0; i < schema->event_classes->len; i++)
    if (weft_ctf_declares (self->writing, self->source,
                           g_ptr_array_index (schema->event_classes, i)))
      describe_event (self, out, g_ptr_array_index (schema->event_classes, i));
  return out;
}
