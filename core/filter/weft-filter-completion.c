/* The half of weft-filter-text.h that completes words. It works on unfinished text, which the
 * parser would reject, and so finds words by itself. */
#include "core/filter/weft-filter-text.h"

#include "core/base/weft-text.h"
#include "core/filter/weft-filter-syntax.h"

#define SPACES " \t\r\n"
#define RELATIONS "<>=!~"
#define DELIMITERS SPACES RELATIONS "\"'()&|,"

typedef struct
{
  const char *start; /* of the word at the cursor, with its opening quote */
  const char *end;
  char *typed;        /* from its start to the cursor, in lower case and without quote */
  char *subject;      /* the name that the word is a value of, or NULL */
  GHashTable *offers; /* label to Offer */
} Place;

typedef struct
{
  WeftCompletionKind kind;
  gboolean is_prefix;
  char *name;
} Offer;

static const char *
find_token_end (const char *p)
{
  if (*p == '"' || *p == '\'')
    {
      for (const char *q = p + 1; *q != '\0'; q++)
        {
          if (*q == *p)
            return q + 1;
          q += *q == '\\' && q[1] != '\0';
        }
      return p + strlen (p);
    }
  return p + MAX (strcspn (p, DELIMITERS), 1);
}

static gboolean
is_word (const char *p)
{
  return *p == '"' || *p == '\'' || strchr (DELIMITERS, *p) == NULL;
}

static void
locate (Place *place, const char *text, const char *cursor)
{
  g_autofree char *name = NULL;
  gboolean in_list = FALSE, wants_value = FALSE;

  place->start = place->end = cursor;
  for (const char *p = text, *end; p < cursor; p = end)
    {
      g_autofree char *token = g_strndup (p, (end = find_token_end (p)) - p);

      if (is_word (p) && end >= cursor)
        place->start = p, place->end = end;
      else if (g_ascii_strcasecmp (token, "in") == 0)
        in_list = wants_value = TRUE;
      else if (strchr (RELATIONS, *p) != NULL && name != NULL)
        wants_value = TRUE;
      else if (strchr (")&|", *p) != NULL || (is_word (p) && !in_list && wants_value))
        {
          in_list = wants_value = FALSE;
          g_clear_pointer (&name, g_free);
        }
      else if (is_word (p) && !in_list && g_ascii_strcasecmp (token, "not") != 0)
        {
          g_free (name);
          name = g_steal_pointer (&token);
        }
    }
  place->subject = wants_value ? g_steal_pointer (&name) : NULL;
  text = place->start + (place->start < cursor && (*place->start == '"' || *place->start == '\''));
  place->typed = g_ascii_strdown (text, cursor - text);
}

static void
offer (const Place *place, WeftCompletionKind kind, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  const char *found = strstr (lower, place->typed);
  Offer entry = { kind, found == lower, NULL };

  if (found == NULL || g_hash_table_contains (place->offers, name))
    return;
  entry.name = g_strdup (name);
  g_hash_table_insert (place->offers, entry.name, g_memdup2 (&entry, sizeof entry));
}

static void
offer_events (const Place *place, const WeftTrace *trace)
{
  for (guint s = 0; s < trace->sources->len; s++)
    {
      const GPtrArray *classes = weft_trace_source (trace, s)->schema->event_classes;

      for (guint i = 0; i < classes->len; i++)
        offer (place, WEFT_COMPLETION_EVENT,
               ((const WeftEventClass *) g_ptr_array_index (classes, i))->name);
    }
}

static gboolean
offer_labels (const WeftType *type, gconstpointer place)
{
  for (guint i = 0; type->labels != NULL && i < type->labels->len; i++)
    offer (place, WEFT_COMPLETION_VALUE, g_array_index (type->labels, WeftLabel, i).name);
  return FALSE;
}

static void
offer_values (const Place *place, const WeftTrace *trace)
{
  WeftFilterName subject = weft_filter_name_parse (place->subject);
  g_autoptr (WeftFieldPath) path = NULL;

  if (subject == WEFT_NAME_EVENT)
    offer_events (place, trace);
  for (guint i = 0; subject == WEFT_NAME_TRACE && i < trace->sources->len; i++)
    offer (place, WEFT_COMPLETION_VALUE, weft_trace_source (trace, i)->name);
  for (guint i = 0; subject == WEFT_NAME_CHANNEL && i < trace->streams->len; i++)
    offer (place, WEFT_COMPLETION_VALUE, weft_trace_stream (trace, i)->channel);
  if (subject == WEFT_NAME_FIELD
      && (path = weft_field_path_find (place->subject, trace, NULL)) != NULL)
    weft_field_path_any_type_in_trace (path, trace, offer_labels, place);
}

static void
offer_names (const Place *place, const WeftTrace *trace)
{
  g_auto (GStrv) paths = weft_field_path_list (trace);
  g_auto (GStrv) others = weft_field_path_list_outside (trace);
  const char *scope = g_str_has_prefix (place->typed, "fields.")    ? "fields."
                      : g_str_has_prefix (place->typed, "context.") ? "context."
                                                                    : "";

  for (guint i = 0; weft_filter_names[i] != NULL; i++)
    offer (place, WEFT_COMPLETION_BUILTIN, weft_filter_names[i]);
  for (guint i = 0; others[i] != NULL; i++)
    offer (place, WEFT_COMPLETION_FIELD, others[i]);
  for (guint i = 0; paths[i] != NULL; i++)
    {
      g_autofree char *text =
          g_strconcat (g_str_has_prefix (paths[i], scope) ? "" : scope, paths[i], NULL);
      g_autoptr (WeftFieldPath) path = *scope != '\0' ? weft_field_path_parse (text, NULL) : NULL;

      if (path == NULL || weft_field_path_exists (path, trace))
        offer (place, WEFT_COMPLETION_FIELD, text);
    }
  offer_events (place, trace);
}

static int
compare_offers (gconstpointer first, gconstpointer second)
{
  const Offer *a = first, *b = second;

  if (a->is_prefix != b->is_prefix)
    return b->is_prefix - a->is_prefix;
  return a->kind != b->kind ? (int) a->kind - (int) b->kind : strcmp (a->name, b->name);
}

static char *
spell_offer (const Place *place, const Offer *entry)
{
  if (place->subject != NULL)
    return weft_filter_quote (entry->name, -1);
  if (entry->kind == WEFT_COMPLETION_EVENT)
    return weft_filter_clause_for_text ("event", entry->name, -1);
  return weft_text_valid (entry->name, -1);
}

static void
clear_completion (gpointer data)
{
  g_free (((WeftCompletion *) data)->label);
  g_free (((WeftCompletion *) data)->text);
}

GArray *
weft_filter_complete (const WeftTrace *trace, const char *text, guint cursor, guint limit)
{
  GArray *completions = g_array_new (FALSE, FALSE, sizeof (WeftCompletion));
  g_autofree char *valid = weft_text_valid (text, -1);
  g_autoptr (GHashTable) offers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GList) sorted = NULL;
  Place place = { .offers = offers };

  g_return_val_if_fail (trace != NULL, NULL);

  g_array_set_clear_func (completions, clear_completion);
  locate (&place, valid, g_utf8_offset_to_pointer (valid, MIN (cursor, g_utf8_strlen (valid, -1))));
  if (place.subject != NULL)
    offer_values (&place, trace);
  else
    offer_names (&place, trace);

  sorted = g_list_sort (g_hash_table_get_values (offers), compare_offers);
  for (const GList *link = sorted; link != NULL && completions->len < limit; link = link->next)
    {
      const Offer *entry = link->data;
      WeftCompletion completion = { entry->kind, weft_text_line (entry->name, -1),
                                    spell_offer (&place, entry),
                                    g_utf8_pointer_to_offset (valid, place.start),
                                    g_utf8_pointer_to_offset (valid, place.end) };

      g_array_append_val (completions, completion);
    }
  g_free (place.typed);
  g_free (place.subject);
  return completions;
}
