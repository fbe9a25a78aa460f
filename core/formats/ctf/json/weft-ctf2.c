#include "core/formats/ctf/json/weft-ctf2.h"

#include <glib/gi18n-lib.h>

#include "core/formats/ctf/json/weft-ctf2-reader.h"
#include "core/formats/ctf/weft-ctf-names.h"

/* A level of types takes three of JSON: the class, its array of members, and a member. */
#define MAX_JSON_DEPTH (3 * WEFT_MAX_NESTING + 16)

static gboolean
read_uuid (WeftCtf2Reader *self, json_object *fragment, guint8 uuid[16])
{
  json_object *bytes = weft_ctf2_get (self, fragment, "uuid", json_type_array);

  if (bytes == NULL)
    return FALSE;
  if (json_object_array_length (bytes) != 16)
    return weft_ctf2_refuse (self, "uuid");

  for (guint i = 0; i < 16; i++)
    uuid[i] = (guint8) json_object_get_int (json_object_array_get_idx (bytes, i));
  return TRUE;
}

static void
read_preamble (WeftCtf2Reader *self, json_object *fragment)
{
  json_object *extensions = weft_ctf2_get (self, fragment, "extensions", json_type_object);

  if (weft_ctf2_require (self, fragment, "version")
      && weft_ctf2_get_unsigned (self, fragment, "version", 0) != 2)
    weft_ctf2_refuse (self, "version");
  if (extensions != NULL && json_object_object_length (extensions) > 0)
    weft_ctf_fail (self->metadata, self->line,
                   _ ("the trace needs an extension, and none is supported"));
  self->schema->has_uuid = read_uuid (self, fragment, self->schema->uuid);
}

static void
read_alias (WeftCtf2Reader *self, json_object *fragment)
{
  const char *name = weft_ctf2_get_text (self, fragment, "name");
  json_object *class = weft_ctf2_get_field_class (self, fragment, "field-class");

  if (!weft_ctf2_require (self, fragment, "name") || self->metadata->error != NULL)
    return;

  if (g_hash_table_contains (self->aliases, name))
    weft_ctf_complain (self->metadata, self->line,
                       _ ("the type “%s” is defined twice; the first counts"), name);
  else
    g_hash_table_insert (self->aliases, (gpointer) name, json_object_get (class));
}

static void
read_environment (WeftCtf2Reader *self, json_object *environment)
{
  struct json_object_iterator at = json_object_iter_begin (environment),
                              end = json_object_iter_end (environment);

  for (; !json_object_iter_equal (&at, &end); json_object_iter_next (&at))
    {
      json_object *value = json_object_iter_peek_value (&at);
      const char *key = json_object_iter_peek_name (&at);

      if (json_object_is_type (value, json_type_string)
          || json_object_is_type (value, json_type_int))
        weft_schema_add_env (self->schema, key, json_object_get_string (value));
      else
        weft_ctf_note (self->metadata, self->line, _ ("“%s” is neither a string nor an integer"),
                       key);
    }
}

static void
read_trace_class (WeftCtf2Reader *self, json_object *fragment)
{
  json_object *environment = weft_ctf2_get (self, fragment, "environment", json_type_object);
  WeftSchema *schema = self->schema;

  if (schema->packet_header != NULL || schema->stream_classes->len > 0)
    weft_ctf_fail (self->metadata, self->line,
                   _ ("the trace class must come once, before all stream classes"));
  if (environment != NULL)
    read_environment (self, environment);
  if (!schema->has_uuid)
    schema->has_uuid = read_uuid (self, fragment, schema->uuid);
  schema->packet_header =
      weft_ctf2_read_scope (self, fragment, "packet-header-field-class", WEFT_CTF_PACKET_HEADER);
}

/* Clocks are comparable if they have one origin, or are one clock. */
static void
read_origin (WeftCtf2Reader *self, json_object *fragment, WeftClock *clock)
{
  json_object *origin = json_object_object_get (fragment, "origin");
  guint8 uuid[16];

  if (json_object_is_type (origin, json_type_object))
    clock->identity = weft_ctf2_get_text (self, origin, "uid");
  else
    {
      clock->absolute =
          weft_ctf2_get_choice (self, fragment, "origin",
                                (const char *const[]){ "unix-epoch", NULL }, 1)
              == 0
          || json_object_get_boolean (json_object_object_get (fragment, "origin-is-unix-epoch"));
      clock->identity = weft_ctf2_get_text (self, fragment, "uid");
    }
  if (clock->identity == NULL && read_uuid (self, fragment, uuid))
    clock->identity = weft_schema_intern (
        self->schema, json_object_get_string (json_object_object_get (fragment, "uuid")));
}

static void
read_clock_class (WeftCtf2Reader *self, json_object *fragment)
{
  const char *id_key = weft_ctf2_pick_key (fragment, "id", "name");
  const char *id = weft_ctf2_get_text (self, fragment, id_key);
  json_object *offset =
      weft_ctf2_get (self, fragment, weft_ctf2_pick_key (fragment, "offset-from-origin", "offset"),
                     json_type_object);
  WeftClock *clock;

  if (!weft_ctf2_require (self, fragment, id_key)
      || !weft_ctf2_require (self, fragment, "frequency") || id == NULL)
    return;

  clock = weft_schema_add_clock (
      self->schema,
      weft_ctf2_get_text (self, fragment, weft_ctf2_pick_key (fragment, "name", "id")));
  if (!weft_ctf_names_add (self->members, self->schema, id, clock))
    weft_ctf_complain (self->metadata, self->line,
                       _ ("the clock “%s” is defined twice; the first counts"), id);
  if ((clock->frequency = weft_ctf2_get_unsigned (self, fragment, "frequency", 0)) == 0)
    weft_ctf2_refuse (self, "frequency");
  clock->description = weft_ctf2_get_text (self, fragment, "description");
  clock->offset_seconds =
      json_object_get_int64 (weft_ctf2_get (self, offset, "seconds", json_type_int));
  clock->offset_cycles =
      json_object_get_int64 (weft_ctf2_get (self, offset, "cycles", json_type_int));
  read_origin (self, fragment, clock);
}

static void
read_stream_class (WeftCtf2Reader *self, json_object *fragment)
{
  WeftStreamClass *class =
      weft_schema_add_stream_class (self->schema, weft_ctf2_get_unsigned (self, fragment, "id", 0));
  const char *clock_id = weft_ctf2_get_text (
      self, fragment,
      weft_ctf2_pick_key (fragment, "default-clock-class-id", "default-clock-class-name"));

  if (class == NULL)
    {
      weft_ctf_complain (self->metadata, self->line,
                         _ ("an earlier stream has the same id; the first counts"));
      return;
    }

  class->packet_context =
      weft_ctf2_read_scope (self, fragment, "packet-context-field-class", WEFT_CTF_PACKET_CONTEXT);
  class->event_header = weft_ctf2_read_scope (self, fragment, "event-record-header-field-class",
                                              WEFT_CTF_EVENT_HEADER);
  class->event_context = weft_ctf2_read_scope (
      self, fragment, "event-record-common-context-field-class", WEFT_CTF_STREAM_CONTEXT);
  if (!weft_type_has_role (class->packet_context, WEFT_ROLE_CLOCK)
      && !weft_type_has_role (class->event_header, WEFT_ROLE_CLOCK))
    return;

  if ((class->clock = weft_ctf_names_find (self->members, self->schema, clock_id)) == NULL)
    {
      weft_ctf_complain (self->metadata, self->line,
                         _ ("the clock “%s” is not defined; nanoseconds are assumed"),
                         clock_id != NULL ? clock_id : "");
      class->clock = weft_schema_add_clock (self->schema, "default");
    }
}

static int
find_log_level (json_object *fragment)
{
  static const char *const namespaces[] = { "babeltrace.org,2020", "lttng.org,2009" };
  static const char *const levels[] = {
    "emergency",    "alert",      "critical",       "error",         "warning",
    "notice",       "info",       "debug:system",   "debug:program", "debug:process",
    "debug:module", "debug:unit", "debug:function", "debug:line",    "debug",
  };
  json_object *attributes = json_object_object_get (
      fragment, weft_ctf2_pick_key (fragment, "attributes", "user-attributes"));

  for (guint i = 0; i < G_N_ELEMENTS (namespaces); i++)
    {
      const char *name = json_object_get_string (
          json_object_object_get (json_object_object_get (attributes, namespaces[i]), "log-level"));

      for (guint level = 0; name != NULL && level < G_N_ELEMENTS (levels); level++)
        if (strcmp (levels[level], name) == 0)
          return (int) level;
    }
  return -1;
}

static void
read_event_class (WeftCtf2Reader *self, json_object *fragment)
{
  WeftStreamClass *stream_class = weft_schema_find_stream_class (
      self->schema, weft_ctf2_get_unsigned (self, fragment, "data-stream-class-id", 0));
  const char *name = weft_ctf2_get_text (self, fragment, "name");
  WeftEventClass *class;

  if (stream_class == NULL)
    weft_ctf_complain (self->metadata, self->line,
                       _ ("an event’s stream is not defined; the event is left out"));
  else if ((class = weft_schema_add_event_class (
                self->schema, stream_class, weft_ctf2_get_unsigned (self, fragment, "id", 0), name))
           == NULL)
    weft_ctf_complain (self->metadata, self->line,
                       _ ("the event “%s” has the id of an earlier one; the first counts"),
                       name != NULL ? name : "");
  else
    {
      self->roots[WEFT_CTF_PACKET_CONTEXT] = stream_class->packet_context;
      self->roots[WEFT_CTF_EVENT_HEADER] = stream_class->event_header;
      self->roots[WEFT_CTF_STREAM_CONTEXT] = stream_class->event_context;
      class->context = weft_ctf2_read_scope (self, fragment, "specific-context-field-class",
                                             WEFT_CTF_EVENT_CONTEXT);
      class->payload =
          weft_ctf2_read_scope (self, fragment, "payload-field-class", WEFT_CTF_PAYLOAD);
      class->log_level = find_log_level (fragment);
    }
}

static void
read_fragment (WeftCtf2Reader *self, json_object *fragment, gboolean is_first)
{
  static const char *const types[] = { "preamble",    "field-class-alias", "trace-class",
                                       "clock-class", "data-stream-class", "event-record-class",
                                       NULL };
  static void (*const readers[]) (WeftCtf2Reader *, json_object *) = {
    read_preamble,    read_alias,        read_trace_class,
    read_clock_class, read_stream_class, read_event_class,
  };
  guint type = weft_ctf2_get_choice (self, fragment, "type", types, 0);

  if (weft_ctf2_require (self, fragment, "type") && (readers[type] == read_preamble) != is_first)
    weft_ctf_fail (self->metadata, self->line, _ ("the preamble must come once, and first"));
  if (self->metadata->error == NULL)
    readers[type](self, fragment);
}

/* Moves past `length` bytes. */
static const char *
advance (WeftCtf2Reader *self, const char *text, gsize length)
{
  const char *end = text + length;

  for (; text < end; text++)
    self->line += *text == '\n';
  return end;
}

static void
report_syntax (WeftCtf2Reader *self, enum json_tokener_error problem, gboolean is_first)
{
  if (problem == json_tokener_error_depth)
    weft_ctf_fail_nesting (self->metadata, self->line);
  else if (problem == json_tokener_continue && !is_first)
    weft_ctf_complain_of_cut (self->metadata, self->line);
  else if (problem == json_tokener_continue)
    weft_ctf_fail_unfinished (self->metadata, self->line,
                              _ ("syntax error: the file ends within a declaration"));
  else
    weft_ctf_fail (self->metadata, self->line, _ ("the JSON is malformed: %s"),
                   json_tokener_error_desc (problem));
}

/* The separators are not relied on, since editors and mail drop them. */
static void
read_fragments (WeftCtf2Reader *self, json_tokener *tokener)
{
  static const char blanks[] = { ' ', '\t', '\r', '\n', WEFT_CTF_RECORD_SEPARATOR, '\0' };
  const char *text = self->metadata->text->str, *end = text + self->metadata->text->len;
  gboolean is_first = TRUE;

  for (;
       self->metadata->error == NULL && (text = advance (self, text, strspn (text, blanks))) < end;
       is_first = FALSE)
    {
      json_object *fragment;

      json_tokener_reset (tokener);
      if ((fragment = json_tokener_parse_ex (tokener, text, (int) (end - text))) != NULL)
        read_fragment (self, fragment, is_first);
      text = advance (self, text, json_tokener_get_parse_end (tokener));
      if (fragment == NULL)
        {
          report_syntax (self, json_tokener_get_error (tokener), is_first);
          return;
        }
      json_object_put (fragment);
    }
  if (is_first)
    weft_ctf_fail_unfinished (self->metadata, 0, _ ("the file is empty"));
}

static void
release_json (gpointer object)
{
  json_object_put (object);
}

void
weft_ctf2_read (WeftCtfMetadata *metadata, WeftSchema *schema)
{
  g_autoptr (GHashTable) aliases =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, release_json);
  g_autoptr (GHashTable) members = weft_ctf_names_new ();
  json_tokener *tokener = json_tokener_new_ex (MAX_JSON_DEPTH);

  g_return_if_fail (schema != NULL);

  read_fragments (&(WeftCtf2Reader){ metadata, schema, 1, aliases, members }, tokener);
  json_tokener_free (tokener);
}
