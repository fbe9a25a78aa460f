#include "core/schema/weft-schema.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

typedef struct
{
  gpointer data;
  GDestroyNotify free_data;
} Kept;

static void
kept_clear (gpointer data)
{
  Kept *kept = data;

  kept->free_data (kept->data);
}

static void
type_free (gpointer data)
{
  WeftType *type = data;

  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (weft_type_member (type, i)->selectors != NULL)
      g_array_unref (weft_type_member (type, i)->selectors);
  g_clear_pointer (&type->members, g_array_unref);
  g_clear_pointer (&type->labels, g_array_unref);
  g_free (type);
}

static void
stream_class_free (gpointer data)
{
  WeftStreamClass *class = data;

  g_ptr_array_unref (class->event_classes);
  g_hash_table_unref (class->events_by_id);
  g_free (class);
}

WeftSchema *
weft_schema_new (const char *format)
{
  WeftSchema *self = g_atomic_rc_box_new0 (WeftSchema);

  self->strings = g_string_chunk_new (4096);
  self->format = weft_schema_intern (self, format);
  self->env = g_array_new (FALSE, FALSE, sizeof (WeftEnvEntry));
  self->clocks = g_ptr_array_new_with_free_func (g_free);
  self->stream_classes = g_ptr_array_new_with_free_func (stream_class_free);
  self->event_classes = g_ptr_array_new_with_free_func (g_free);
  self->types = g_ptr_array_new_with_free_func (type_free);
  self->streams_by_id = g_hash_table_new (g_int64_hash, g_int64_equal);
  self->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  g_array_set_clear_func (self->kept, kept_clear);
  return self;
}

static void
schema_clear (gpointer data)
{
  WeftSchema *self = data;

  g_array_unref (self->kept);
  g_hash_table_unref (self->streams_by_id);
  g_ptr_array_unref (self->types);
  g_ptr_array_unref (self->event_classes);
  g_ptr_array_unref (self->stream_classes);
  g_ptr_array_unref (self->clocks);
  g_array_unref (self->env);
  g_string_chunk_free (self->strings);
}

WEFT_DEFINE_COUNTED (WeftSchema, weft_schema, schema_clear)

const char *
weft_schema_intern (WeftSchema *self, const char *text)
{
  g_return_val_if_fail (self != NULL, NULL);

  return text != NULL ? g_string_chunk_insert_const (self->strings, text) : NULL;
}

void
weft_schema_keep (WeftSchema *self, gpointer data, GDestroyNotify free_data)
{
  g_return_if_fail (self != NULL);

  g_array_append_val (self->kept, ((Kept){ data, free_data }));
}

gboolean
weft_schema_has_room (const WeftSchema *self, guint n_types, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (n_types <= WEFT_MAX_TYPES - self->types->len)
    return TRUE;

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
               _ ("the types expand to more than the limit of %d fields"), WEFT_MAX_TYPES);
  return FALSE;
}

WeftType *
weft_schema_new_type (WeftSchema *self, WeftTypeKind kind, GError **error)
{
  WeftType *type;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!weft_schema_has_room (self, 1, error))
    return NULL;

  type = g_new0 (WeftType, 1);
  type->kind = kind;
  type->align =
      kind == WEFT_TYPE_STRING || kind == WEFT_TYPE_TEXT || kind == WEFT_TYPE_BLOB ? 8 : 1;
  type->base = 10;
  g_ptr_array_add (self->types, type);
  return type;
}

WeftClock *
weft_schema_add_clock (WeftSchema *self, const char *name)
{
  WeftClock *clock = g_new0 (WeftClock, 1);

  g_return_val_if_fail (self != NULL, NULL);

  clock->name = weft_schema_intern (self, name);
  clock->frequency = WEFT_NS_PER_SECOND;
  g_ptr_array_add (self->clocks, clock);
  return clock;
}

WeftStreamClass *
weft_schema_add_stream_class (WeftSchema *self, guint64 id)
{
  WeftStreamClass *class;

  g_return_val_if_fail (self != NULL, NULL);

  if (weft_schema_find_stream_class (self, id) != NULL)
    return NULL;

  class = g_new0 (WeftStreamClass, 1);
  class->id = id;
  class->index = self->stream_classes->len;
  class->event_classes = g_ptr_array_new ();
  class->events_by_id = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_ptr_array_add (self->stream_classes, class);
  g_hash_table_insert (self->streams_by_id, &class->id, class);
  return class;
}

WeftEventClass *
weft_schema_add_event_class (WeftSchema *self,
                             WeftStreamClass *stream_class,
                             guint64 id,
                             const char *name)
{
  WeftEventClass *class;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (stream_class != NULL, NULL);

  if (weft_stream_class_find_event (stream_class, id) != NULL)
    return NULL;

  class = g_new0 (WeftEventClass, 1);
  class->name = weft_schema_intern (self, name != NULL ? name : "");
  class->id = id;
  class->index = self->event_classes->len;
  class->stream_class = stream_class;
  class->log_level = -1;
  g_ptr_array_add (self->event_classes, class);
  g_ptr_array_add (stream_class->event_classes, class);
  g_hash_table_insert (stream_class->events_by_id, &class->id, class);
  return class;
}

void
weft_schema_add_env (WeftSchema *self, const char *key, const char *value)
{
  g_return_if_fail (self != NULL);

  WeftEnvEntry entry = { weft_schema_intern (self, key), weft_schema_intern (self, value) };

  g_array_append_val (self->env, entry);
}

/* Returns FALSE if the type nests too deeply. */
static gboolean
resolve_alignment (WeftType *type, guint depth)
{
  if (type == NULL)
    return TRUE;
  if (depth > WEFT_MAX_NESTING || !resolve_alignment (type->element, depth + 1))
    return FALSE;

  if (type->prefix != NULL)
    type->align = MAX (type->align, type->prefix->align);
  if (type->kind == WEFT_TYPE_ARRAY)
    type->align = MAX (type->align, type->element->align);
  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      WeftType *member = weft_type_member (type, i)->type;

      if (!resolve_alignment (member, depth + 1))
        return FALSE;
      if (type->kind == WEFT_TYPE_STRUCT)
        type->align = MAX (type->align, member->align);
    }
  return TRUE;
}

static gboolean
resolve_alignments (WeftSchema *self)
{
  gboolean shallow = resolve_alignment (self->packet_header, 0);

  for (guint i = 0; shallow && i < self->stream_classes->len; i++)
    {
      WeftStreamClass *class = g_ptr_array_index (self->stream_classes, i);

      shallow = resolve_alignment (class->packet_context, 0)
                && resolve_alignment (class->event_header, 0)
                && resolve_alignment (class->event_context, 0);
    }
  for (guint i = 0; shallow && i < self->event_classes->len; i++)
    {
      WeftEventClass *class = g_ptr_array_index (self->event_classes, i);

      shallow = resolve_alignment (class->context, 0) && resolve_alignment (class->payload, 0);
    }
  return shallow;
}

static void
assign_registers (WeftSchema *self)
{
  self->n_registers = 1;
  for (guint i = 0; i < self->types->len; i++)
    {
      WeftType *type = g_ptr_array_index (self->types, i);

      if (type->prefix != NULL)
        type->source = type->prefix;
      if (type->source != NULL)
        {
          WeftType *owner = weft_type_find_register_owner (type->source);

          if (owner->reg == 0)
            owner->reg = self->n_registers++;
        }
    }
  for (guint i = 0; i < self->types->len; i++)
    {
      WeftType *type = g_ptr_array_index (self->types, i);

      type->reg = weft_type_find_register_owner (type)->reg;
    }
}

gboolean
weft_schema_seal (WeftSchema *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!resolve_alignments (self))
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
                   _ ("types nest deeper than the limit of %d levels"), WEFT_MAX_NESTING);
      return FALSE;
    }
  assign_registers (self);
  return TRUE;
}

const char *
weft_schema_get_env (const WeftSchema *self, const char *key)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->env->len; i++)
    if (strcmp (g_array_index (self->env, WeftEnvEntry, i).key, key) == 0)
      return g_array_index (self->env, WeftEnvEntry, i).value;
  return NULL;
}

WeftStreamClass *
weft_schema_find_stream_class (const WeftSchema *self, guint64 id)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_hash_table_lookup (self->streams_by_id, &id);
}

WeftEventClass *
weft_stream_class_find_event (const WeftStreamClass *self, guint64 id)
{
  return g_hash_table_lookup (self->events_by_id, &id);
}

WeftTime
weft_clock_to_time (const WeftClock *clock, guint64 cycles)
{
  __int128 since_origin = (__int128) clock->offset_cycles + cycles;

  if (clock->frequency != WEFT_NS_PER_SECOND)
    since_origin = since_origin * WEFT_NS_PER_SECOND / clock->frequency;
  return weft_time_clamp (since_origin + (__int128) clock->offset_seconds * WEFT_NS_PER_SECOND);
}
