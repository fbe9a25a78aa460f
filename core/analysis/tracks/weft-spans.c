/* Which kinds of spans an index has: the built-in ones, and those that the user defines. */
#include <glib/gi18n-lib.h>

#include "core/analysis/tracks/weft-span-notes.h"
#include "core/analysis/tracks/weft-spans-private.h"
#include "core/base/weft-error.h"

/* One that needs all states gets a scan of its own, which waits until it is asked for. */
static WeftSpans *
add_spans (WeftIndex *index, WeftSpans *self)
{
  WeftProducer *producer = &self->tracks.producer;
  GString *key = g_string_new (self->name);

  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    g_string_append_printf (key, "\n%s", self->parts[i] != NULL ? self->parts[i] : "");
  producer->key = g_string_free (key, FALSE);
  producer->reads_symbols =
      !weft_spans_are_builtin (self)
      && (weft_filter_reads_symbols (self->begin) || weft_filter_reads_symbols (self->end));
  producer->needs =
      weft_inspector_needs_index (index) || (self->kind.flags & WEFT_SPAN_KIND_ON_REQUEST)
              || (!weft_spans_are_builtin (self)
                  && (weft_filter_needs_index (self->begin) || weft_filter_needs_index (self->end)))
          ? WEFT_NEEDS_ALL_STATES
          : WEFT_NEEDS_EARLIER_STATES;
  return weft_index_add_producer (index, producer);
}

/* NULL if the trace lacks its events, unless it is wanted `anyway`. Linux declares much that was
 * not asked for, and has pairs of events so frequent that they would slow indexing down. */
static WeftSpans *
get_builtin (WeftIndex *index, WeftSpanKind kind, gboolean anyway)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  gboolean of_linux = FALSE, of_programs = FALSE;

  for (guint i = 0; i < trace->sources->len && !of_programs; i++)
    {
      g_autoptr (GPtrArray) probes = weft_span_probes_new (&kind, weft_trace_source (trace, i));

      if (probes != NULL)
        *(weft_source_is_linux (weft_trace_source (trace, i)) ? &of_linux : &of_programs) = TRUE;
    }
  if (of_linux && !of_programs)
    {
      kind.flags &= ~WEFT_SPAN_KIND_COMES_FIRST;
      if (kind.events == NULL)
        kind.flags = WEFT_SPAN_KIND_ON_REQUEST;
    }
  return anyway || of_linux || of_programs ? add_spans (index, weft_spans_new (kind.name, kind))
                                           : NULL;
}

static const WeftSpanKind *
find_builtin (const char *name)
{
  for (const WeftSpanKind *kind = weft_span_kinds; kind->name != NULL; kind++)
    if (g_str_equal (kind->name, name))
      return kind;
  return NULL;
}

static gboolean
compile_part (WeftSpans *self, WeftTrace *trace, WeftSpanPart part, GError **error)
{
  const char *text = self->parts[part];

  if (part == WEFT_SPAN_BEGIN || part == WEFT_SPAN_END)
    return (*(part == WEFT_SPAN_BEGIN ? &self->begin : &self->end) =
                weft_filter_new (trace, text, NULL, error))
           != NULL;
  if (part == WEFT_SPAN_END_KEY && text != NULL && self->parts[WEFT_SPAN_KEY] == NULL)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("A key for the end needs one for the begin too"));
      return FALSE;
    }
  return text == NULL
         || ((self->fields[part] = weft_field_path_parse (text, error)) != NULL
             && weft_field_path_check (self->fields[part], text, trace, error));
}

WeftSpans *
weft_spans_define (WeftIndex *index, const WeftSpanDefinition *definition, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (definition != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftSpanKind kind = { .pairing = definition->parts[WEFT_SPAN_KEY] != NULL ? WEFT_PAIRING_BY_KEY
                                                                            : WEFT_PAIRING_NESTED,
                        .flags = WEFT_SPAN_KIND_HAS_LANES | WEFT_SPAN_KIND_COMES_FIRST };
  WeftSpans *self = weft_spans_new (definition->name, kind);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftSpanPart part = 0;

  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    self->parts[i] = g_strdup (definition->parts[i]);
  while (part < WEFT_N_SPAN_PARTS && compile_part (self, trace, part, error))
    part++;
  if (part == WEFT_N_SPAN_PARTS)
    return add_spans (index, self);

  if (definition->file != NULL)
    g_prefix_error (error, "%s:%u: ", definition->file, definition->lines[part]);
  else
    g_prefix_error (error, "%s: ", weft_span_part_name (part));
  weft_spans_class.free (&self->tracks.producer);
  g_free (self);
  return NULL;
}

WeftSpans *
weft_spans_get_like (WeftIndex *index, const WeftSpans *model, GError **error)
{
  WeftSpanDefinition definition = { model->name };

  if (weft_spans_are_builtin (model))
    return get_builtin (index, *find_builtin (model->name), TRUE);
  memcpy (definition.parts, model->parts, sizeof definition.parts);
  return weft_spans_define (index, &definition, error);
}

static gboolean
is_defined_by_rules (WeftIndex *index, const char *name)
{
  const WeftRules *rules = weft_index_get_rules (index);

  for (guint i = 0; rules != NULL && i < rules->spans->len; i++)
    if (g_str_equal (g_array_index (rules->spans, WeftSpanDefinition, i).name, name))
      return TRUE;
  return FALSE;
}

GPtrArray *
weft_spans_list (WeftIndex *index, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  const WeftRules *rules = weft_index_get_rules (index);
  g_autoptr (GPtrArray) all = NULL;
  GPtrArray *list = g_ptr_array_new ();
  WeftSpans *spans;

  for (const WeftSpanKind *kind = weft_span_kinds; kind->name != NULL; kind++)
    if (!is_defined_by_rules (index, kind->name)
        && (spans = get_builtin (index, *kind, FALSE)) != NULL)
      g_ptr_array_add (list, spans);
  for (guint i = 0; rules != NULL && i < rules->spans->len; i++)
    weft_spans_define (index, &g_array_index (rules->spans, WeftSpanDefinition, i),
                       error != NULL && *error == NULL ? error : NULL);

  all = weft_index_list_producers (index, &weft_spans_class);
  for (guint i = 0; i < all->len; i++)
    if (!weft_spans_are_builtin (all->pdata[i]))
      g_ptr_array_add (list, all->pdata[i]);
  return list;
}

WeftSpans *
weft_spans_find (WeftIndex *index, const char *name)
{
  g_autoptr (GPtrArray) list = NULL;

  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  if (find_builtin (name) != NULL && !is_defined_by_rules (index, name))
    return get_builtin (index, *find_builtin (name), TRUE);

  list = weft_spans_list (index, NULL);
  for (guint i = 0; i < list->len; i++)
    if (g_str_equal (((WeftSpans *) list->pdata[i])->name, name))
      return list->pdata[i];
  return NULL;
}

WeftSpans *
weft_spans_peek (WeftIndex *index, const char *name)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  g_autoptr (GPtrArray) all = weft_index_list_producers (index, &weft_spans_class);

  for (guint i = 0; i < all->len; i++)
    if (g_strcmp0 (((WeftSpans *) all->pdata[i])->kind.name, name) == 0)
      return all->pdata[i];
  return NULL;
}

const char *
weft_spans_get_name (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->name;
}

const char *
weft_spans_get_title (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return weft_spans_are_builtin (self) ? _ (self->kind.title) : self->name;
}

const char *
weft_spans_get_events_to_record (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->kind.to_record;
}

WeftTracks *
weft_spans_get_tracks (WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return &self->tracks;
}

static gboolean
is_hex (const WeftType *type, gconstpointer data)
{
  return type->base == 16;
}

char *
weft_spans_spell_label (const WeftSpans *self, const char *label)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (label != NULL, NULL);

  const WeftFieldPath *field = self->fields[WEFT_SPAN_LABEL];
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->tracks.producer.index);
  gint64 number;

  if (field != NULL && weft_field_path_any_type_in_trace (field, trace, is_hex, NULL)
      && g_ascii_string_to_signed (label, 10, G_MININT64, G_MAXINT64, &number, NULL))
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", number);
  return g_strdup (label);
}

gboolean
weft_spans_have_lanes (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_HAS_LANES) != 0;
}

gboolean
weft_spans_come_first (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_COMES_FIRST) != 0;
}

gboolean
weft_spans_wait_for_request (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_ON_REQUEST) != 0;
}

gboolean
weft_spans_are_instants (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_INSTANT) != 0;
}

gboolean
weft_spans_nest (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->kind.pairing == WEFT_PAIRING_NESTED;
}

guint64
weft_spans_get_address (WeftSpans *self, const WeftBar *bar)
{
  guint64 address;

  g_return_val_if_fail (self != NULL, 0);
  g_return_val_if_fail (bar != NULL, 0);

  weft_store_lock (self->tracks.producer.store);
  address = weft_span_names_get_key (self->names, bar->name_id);
  weft_store_unlock (self->tracks.producer.store);
  return address;
}

void
weft_spans_add_notes (WeftSpans *self, WeftReport *report)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (report != NULL);

  report->to_record = self->kind.to_record;
  weft_store_lock (self->tracks.producer.store);
  weft_span_notes_add (report, self->tallies, self->parts[WEFT_SPAN_KEY],
                       self->parts[weft_spans_get_end_key (self)]);
  weft_span_names_add_notes (self->names, &self->tracks, report);
  if (self->kind.advice != NULL && report->notes->len == 0
      && self->tallies[WEFT_TALLY_BEGUN] + self->tallies[WEFT_TALLY_WHOLE] == 0)
    weft_report_note (report, "%s", _ (self->kind.advice));
  weft_store_unlock (self->tracks.producer.store);
}
