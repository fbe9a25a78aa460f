#include "core/filter/weft-field-path.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-edit-distance.h"
#include "core/base/weft-error.h"
#include "core/base/weft-text.h"
#include "core/decode/weft-log-level.h"
#include "core/filter/weft-filter-syntax.h"

static void
clear_step (gpointer step)
{
  g_free (((WeftPathStep *) step)->name);
}

static const WeftPathStep *
get_step (const WeftFieldPath *self, guint index)
{
  return &g_array_index (self->steps, WeftPathStep, index);
}

/* NULL if there is no name at `*p`. */
static char *
scan_name (const char **p)
{
  g_autoptr (GString) name = g_string_new (NULL);

  if (**p != '`')
    {
      g_string_append_len (name, *p, (gssize) strcspn (*p, ".[]`"));
      *p += name->len;
      return name->len > 0 ? g_strdup (name->str) : NULL;
    }
  for ((*p)++; **p != '`'; (*p)++)
    {
      *p += **p == '\\';
      if (**p == '\0')
        return NULL;
      g_string_append_c (name, **p);
    }
  (*p)++;
  return g_strdup (name->str);
}

static gboolean
scan_step (const char **p, gboolean first, WeftPathStep *step)
{
  char *end;

  if (first || **p == '.')
    {
      *p += !first;
      return (step->name = scan_name (p)) != NULL;
    }
  if (**p != '[' || !g_ascii_isdigit ((*p)[1]))
    return FALSE;
  step->index = g_ascii_strtoull (*p + 1, &end, 10);
  *p = end + 1;
  return *end == ']';
}

WeftFieldPath *
weft_field_path_parse (const char *text, GError **error)
{
  g_autoptr (WeftFieldPath) self = g_new0 (WeftFieldPath, 1);
  const char *p = text;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  self->scope = g_str_has_prefix (p, "fields.")    ? WEFT_FIELD_SCOPE_PAYLOAD
                : g_str_has_prefix (p, "context.") ? WEFT_FIELD_SCOPE_CONTEXT
                                                   : WEFT_FIELD_SCOPE_ANY;
  self->steps = g_array_new (FALSE, FALSE, sizeof (WeftPathStep));
  g_array_set_clear_func (self->steps, clear_step);
  if (self->scope != WEFT_FIELD_SCOPE_ANY)
    p = strchr (p, '.') + 1;
  do
    {
      WeftPathStep step = { NULL, 0 };

      if (!scan_step (&p, self->steps->len == 0, &step))
        {
          g_autofree char *shown = weft_text_line (text, -1);

          g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                       _ ("“%s” is not the name of a field; write it like a.b[0]"), shown);
          return NULL;
        }
      g_array_append_val (self->steps, step);
    }
  while (*p != '\0');
  return g_steal_pointer (&self);
}

void
weft_field_path_bind (WeftFieldPath *self, const WeftTrace *trace)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (trace != NULL);

  const char *name = get_step (self, 0)->name;

  if (self->scope != WEFT_FIELD_SCOPE_ANY || weft_field_path_exists (self, trace))
    return;
  if (self->steps->len == 1 && g_str_equal (name, "loglevel"))
    self->origin = WEFT_ORIGIN_LOG_LEVEL;
  else if (self->steps->len > 1 && get_step (self, 1)->name != NULL && g_str_equal (name, "packet"))
    self->origin = WEFT_ORIGIN_PACKET;
}

WeftFieldPath *
weft_field_path_find (const char *text, const WeftTrace *trace, GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (trace != NULL, NULL);

  g_autoptr (WeftFieldPath) self = weft_field_path_parse (text, error);

  if (self == NULL)
    return NULL;
  weft_field_path_bind (self, trace);
  if (self->origin == WEFT_ORIGIN_LOG_LEVEL && trace->horizon > WEFT_TIME_MAX
      && !weft_field_path_exists (self, trace))
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("No event of this trace has a log level"));
      return NULL;
    }
  return weft_field_path_check (self, text, trace, error) ? g_steal_pointer (&self) : NULL;
}

void
weft_field_path_free (WeftFieldPath *self)
{
  g_array_unref (self->steps);
  g_free (self);
}

/* `value` is what the first step leads to. */
static const WeftValue *
descend (const WeftFieldPath *self, const WeftValue *value)
{
  for (guint i = 1; i < self->steps->len && value != NULL; i++)
    {
      const WeftPathStep *step = get_step (self, i);

      if (step->name != NULL)
        value = weft_value_find_member (value, step->name);
      else
        value =
            value->type->kind == WEFT_TYPE_ARRAY ? weft_value_get_child (value, step->index) : NULL;
    }
  return value;
}

const WeftValue *
weft_field_path_resolve (const WeftFieldPath *self, const WeftFields *fields)
{
  const WeftValue *value = NULL;

  if (self->scope & WEFT_FIELD_SCOPE_PAYLOAD)
    value = weft_value_find_member (fields->payload, get_step (self, 0)->name);
  if (value == NULL && (self->scope & WEFT_FIELD_SCOPE_CONTEXT))
    value = weft_value_find_member (fields->context, get_step (self, 0)->name);
  return descend (self, value);
}

const WeftValue *
weft_field_path_pick (const WeftFieldPath *self,
                      const WeftEventClass *class,
                      const WeftFields *fields,
                      const WeftFields *packet)
{
  if (self->origin == WEFT_ORIGIN_LOG_LEVEL)
    return weft_log_level_get_value (class);
  if (self->origin == WEFT_ORIGIN_PACKET)
    return packet != NULL ? descend (self, packet->payload) : NULL;
  return weft_field_path_resolve (self, fields);
}

const WeftValue *
weft_field_path_read (const WeftFieldPath *self, WeftInspector *inspector, const WeftEvent *event)
{
  return self->origin == WEFT_ORIGIN_EVENT
             ? weft_field_path_resolve (self, weft_inspector_get_fields (inspector, event))
             : weft_field_path_pick (self, event->class, NULL,
                                     weft_inspector_get_packet (inspector, event));
}

/* `type` is what the steps before `depth` lead to; it may be NULL. */
static gboolean
any_type_below (const WeftFieldPath *self,
                guint depth,
                const WeftType *type,
                WeftTypeFunc func,
                gconstpointer data)
{
  const char *name;
  int member;

  if (type == NULL)
    return FALSE;
  if (type->kind == WEFT_TYPE_VARIANT || type->kind == WEFT_TYPE_OPTIONAL)
    {
      for (guint i = 0; i < weft_type_n_members (type); i++)
        if (any_type_below (self, depth, weft_type_member (type, i)->type, func, data))
          return TRUE;
      return FALSE;
    }
  if (depth == self->steps->len)
    return func (type, data);

  name = get_step (self, depth)->name;
  if (name == NULL)
    return type->kind == WEFT_TYPE_ARRAY
           && any_type_below (self, depth + 1, type->element, func, data);
  member = weft_type_find_member (type, name);
  return member >= 0
         && any_type_below (self, depth + 1, weft_type_member (type, member)->type, func, data);
}

static gboolean
any_type (const WeftFieldPath *self,
          const WeftEventClass *class,
          WeftTypeFunc func,
          gconstpointer data)
{
  if (self->origin == WEFT_ORIGIN_LOG_LEVEL)
    return class->log_level >= 0 && func (weft_log_level_get_type (), data);
  if (self->origin == WEFT_ORIGIN_PACKET)
    return any_type_below (self, 1, class->stream_class->packet_context, func, data);
  return ((self->scope & WEFT_FIELD_SCOPE_PAYLOAD)
          && any_type_below (self, 0, class->payload, func, data))
         || ((self->scope & WEFT_FIELD_SCOPE_CONTEXT)
             && (any_type_below (self, 0, class->stream_class->event_context, func, data)
                 || any_type_below (self, 0, class->context, func, data)));
}

gboolean
weft_field_path_any_type_in_trace (const WeftFieldPath *self,
                                   const WeftTrace *trace,
                                   WeftTypeFunc func,
                                   gconstpointer data)
{
  for (guint s = 0; s < trace->sources->len; s++)
    {
      const GPtrArray *classes = weft_trace_source (trace, s)->schema->event_classes;

      for (guint i = 0; i < classes->len; i++)
        if (any_type (self, g_ptr_array_index (classes, i), func, data))
          return TRUE;
    }
  return FALSE;
}

static gboolean
accept_any (const WeftType *type, gconstpointer data)
{
  return TRUE;
}

gboolean
weft_field_path_fits (const WeftFieldPath *self, const WeftEventClass *class)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return any_type (self, class, accept_any, NULL);
}

gboolean
weft_field_path_exists (const WeftFieldPath *self, const WeftTrace *trace)
{
  return weft_field_path_any_type_in_trace (self, trace, accept_any, NULL);
}

static void
find_nearest (const char *name, const char *const *candidates, const char **best, guint *least)
{
  for (; *candidates != NULL; candidates++)
    {
      const char *dot = strrchr (*candidates, '.');
      guint distance = weft_edit_distance (name, dot != NULL ? dot + 1 : *candidates);

      if (distance < *least)
        {
          *least = distance;
          *best = *candidates;
        }
    }
}

gboolean
weft_field_path_check (const WeftFieldPath *self,
                       const char *text,
                       const WeftTrace *trace,
                       GError **error)
{
  g_auto (GStrv) paths = NULL;
  g_autofree char *shown = NULL;
  g_autofree char *suggestion = NULL;
  const char *nearest = NULL;
  guint least = G_MAXUINT;

  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (trace->horizon <= WEFT_TIME_MAX || weft_field_path_exists (self, trace))
    return TRUE;

  paths = self->origin == WEFT_ORIGIN_PACKET ? weft_field_path_list_outside (trace)
                                             : weft_field_path_list (trace);
  if (self->scope == WEFT_FIELD_SCOPE_ANY && self->origin == WEFT_ORIGIN_EVENT)
    find_nearest (get_step (self, 0)->name, weft_filter_names, &nearest, &least);
  find_nearest (get_step (self, self->origin == WEFT_ORIGIN_PACKET)->name,
                (const char *const *) paths, &nearest, &least);
  shown = weft_text_line (text, -1);
  suggestion = nearest != NULL ? weft_text_line (nearest, -1) : NULL;
  if (suggestion != NULL)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                 _ ("No event has the field “%s”; did you mean “%s”?"), shown, suggestion);
  else
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("No event has the field “%s”"), shown);
  return FALSE;
}

static void
append_name (GString *path, const char *name)
{
  if (*name != '\0' && name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0')
    {
      g_string_append (path, name);
      return;
    }
  g_string_append_c (path, '`');
  for (; *name != '\0'; name++)
    {
      if (*name == '`' || *name == '\\')
        g_string_append_c (path, '\\');
      g_string_append_c (path, *name);
    }
  g_string_append_c (path, '`');
}

/* Whether a filter or a list of columns would take the bare name for something else. */
static gboolean
is_reserved (const char *name)
{
  static const char *const words[] = { "and",     "or",      "not",       "in", "fields",
                                       "context", "time_ns", "elapsed_s", NULL };
  g_autofree char *lower = g_ascii_strdown (name, -1);

  return weft_filter_name_parse (name) != WEFT_NAME_FIELD || g_strv_contains (words, lower);
}

static char *
spell_member (const char *scope, const char *name, gboolean always_scoped)
{
  GString *path = g_string_new (always_scoped || is_reserved (name) ? scope : "");

  append_name (path, name);
  return g_string_free (path, FALSE);
}

char *
weft_field_path_for_member (const char *name)
{
  return spell_member ("fields.", name, FALSE);
}

char *
weft_field_path_for_context_member (const char *name)
{
  return spell_member ("context.", name, TRUE);
}

char *
weft_field_path_for_packet_member (const char *name)
{
  return spell_member ("packet.", name, TRUE);
}

/* The child of `parent` that is or holds `value`. */
static const WeftValue *
find_branch (const WeftValue *parent, const WeftValue *value, guint *index)
{
  const WeftValue *child = weft_value_first_child (parent);

  for (*index = 0; weft_value_next_sibling (child) <= value; ++*index)
    child = weft_value_next_sibling (child);
  return child;
}

char *
weft_field_path_of (const WeftFields *fields, const WeftValue *value)
{
  g_return_val_if_fail (fields != NULL, NULL);

  gboolean in_payload = value >= fields->payload;
  const WeftValue *at = in_payload ? fields->payload : fields->context;
  g_autofree char *first = NULL;
  GString *path;
  guint index;

  if (at == value)
    return g_strdup (in_payload ? "fields" : "context");

  at = find_branch (at, value, &index);
  first = in_payload ? weft_field_path_for_member (at->name)
                     : spell_member ("context.", at->name,
                                     weft_value_find_member (fields->payload, at->name) != NULL);
  path = g_string_new (first);
  while (at != value)
    {
      gboolean in_array = at->type->kind == WEFT_TYPE_ARRAY;

      at = find_branch (at, value, &index);
      if (in_array)
        g_string_append_printf (path, "[%u]", index);
      else
        append_name (g_string_append_c (path, '.'), at->name);
    }
  return g_string_free (path, FALSE);
}

static void
collect_members (GHashTable *paths, const char *scope, const WeftType *type, gboolean always_scoped)
{
  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (weft_type_member (type, i)->name != NULL)
      g_hash_table_add (paths,
                        spell_member (scope, weft_type_member (type, i)->name, always_scoped));
}

static int
compare_strings (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static GStrv
take_sorted (GHashTable *paths)
{
  guint length;
  GStrv list = (GStrv) g_hash_table_get_keys_as_array (paths, &length);

  g_hash_table_steal_all (paths);
  qsort (list, length, sizeof *list, compare_strings);
  return list;
}

GStrv
weft_field_path_list_outside (const WeftTrace *trace)
{
  g_return_val_if_fail (trace != NULL, NULL);

  g_autoptr (GHashTable) paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint s = 0; s < trace->sources->len; s++)
    {
      const WeftSchema *schema = weft_trace_source (trace, s)->schema;

      for (guint i = 0; i < schema->event_classes->len; i++)
        {
          const WeftEventClass *class = g_ptr_array_index (schema->event_classes, i);

          if (class->log_level >= 0)
            g_hash_table_add (paths, g_strdup ("loglevel"));
          if (class == class->stream_class->event_classes->pdata[0])
            collect_members (paths, "packet.", class->stream_class->packet_context, TRUE);
        }
    }
  return take_sorted (paths);
}

GStrv
weft_field_path_list (const WeftTrace *trace)
{
  g_autoptr (GHashTable) paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint s = 0; s < trace->sources->len; s++)
    {
      const GPtrArray *classes = weft_trace_source (trace, s)->schema->event_classes;

      for (guint i = 0; i < classes->len; i++)
        {
          const WeftEventClass *class = g_ptr_array_index (classes, i);

          collect_members (paths, "fields.", class->payload, FALSE);
          collect_members (paths, "context.", class->stream_class->event_context, FALSE);
          collect_members (paths, "context.", class->context, FALSE);
        }
    }
  return take_sorted (paths);
}
