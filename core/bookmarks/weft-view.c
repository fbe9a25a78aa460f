/* The text is a GVariant dictionary, to which later versions can add. */
#include "core/bookmarks/weft-view.h"

#include "core/base/weft-text.h"

static void
clear_counter (gpointer data)
{
  WeftViewCounter *counter = data;

  g_free (counter->field);
  g_free (counter->filter);
}

WeftView *
weft_view_new (void)
{
  WeftView *self = g_new0 (WeftView, 1);

  self->filter = g_strdup ("");
  self->lanes = g_array_new (FALSE, FALSE, sizeof (WeftLaneKey));
  self->counters = g_array_new (FALSE, FALSE, sizeof (WeftViewCounter));
  g_array_set_clear_func (self->counters, clear_counter);
  return self;
}

void
weft_view_free (WeftView *self)
{
  g_free (self->filter);
  g_array_unref (self->lanes);
  g_array_unref (self->counters);
  g_free (self);
}

void
weft_view_add_counter (WeftView *self, const char *field, const char *filter)
{
  g_return_if_fail (self != NULL);

  WeftViewCounter counter = { weft_text_valid (field, -1),
                              weft_text_valid (filter != NULL ? filter : "", -1) };

  g_array_append_val (self->counters, counter);
}

static GVariant *
new_text (const char *text)
{
  return g_variant_new_take_string (weft_text_valid (text, -1));
}

char *
weft_view_to_text (const WeftView *self, const WeftTrace *trace)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (trace != NULL, NULL);

  GVariantBuilder lanes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sxsu)"));
  GVariantBuilder counters = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));
  g_autoptr (GVariant) all = NULL;

  for (guint i = 0; i < self->lanes->len; i++)
    {
      const WeftLaneKey *lane = &g_array_index (self->lanes, WeftLaneKey, i);

      if (lane->machine < trace->machines->len)
        g_variant_builder_add (&lanes, "(sx@su)", lane->kind == WEFT_LANE_THREAD ? "thread" : "cpu",
                               lane->id, new_text (trace->machines->pdata[lane->machine]),
                               lane->machine);
    }
  for (guint i = 0; i < self->counters->len; i++)
    {
      const WeftViewCounter *counter = &g_array_index (self->counters, WeftViewCounter, i);

      g_variant_builder_add (&counters, "(ss)", counter->field, counter->filter);
    }
  all = g_variant_ref_sink (g_variant_new_parsed (
      "{'span_ns': <%x>, 'filter': %v, 'lanes': %v, 'counters': %v}", self->span_ns,
      new_text (self->filter), g_variant_builder_end (&lanes), g_variant_builder_end (&counters)));
  return g_variant_print (all, FALSE);
}

/* Hosts may be opened in any order, and may share a name. */
static gboolean
find_machine (const WeftTrace *trace, const char *host, guint *machine)
{
  return (*machine < trace->machines->len && g_str_equal (trace->machines->pdata[*machine], host))
         || g_ptr_array_find_with_equal_func (trace->machines, host, g_str_equal, machine);
}

WeftView *
weft_view_from_text (const char *text, const WeftTrace *trace, WeftTime time)
{
  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (trace != NULL, NULL);

  g_autoptr (GVariant) all = g_variant_parse (G_VARIANT_TYPE_VARDICT, text, NULL, NULL, NULL);
  g_autoptr (GVariantIter) lanes = NULL;
  g_autoptr (GVariantIter) counters = NULL;
  WeftView *self = weft_view_new ();
  const char *kind, *host, *field, *filter;
  WeftLaneKey lane;

  if (all == NULL)
    return self;

  g_variant_lookup (all, "span_ns", "x", &self->span_ns);
  self->span_ns = CLAMP (self->span_ns, 0, WEFT_TIME_MAX);
  if (g_variant_lookup (all, "filter", "&s", &filter))
    {
      g_free (self->filter);
      self->filter = g_strdup (filter);
    }
  g_variant_lookup (all, "lanes", "a(sxsu)", &lanes);
  while (lanes != NULL
         && g_variant_iter_next (lanes, "(&sx&su)", &kind, &lane.id, &host, &lane.machine))
    {
      lane.kind = g_str_equal (kind, "thread") ? WEFT_LANE_THREAD : WEFT_LANE_CPU;
      lane.birth = lane.kind == WEFT_LANE_THREAD ? time : 0;
      if (find_machine (trace, host, &lane.machine))
        g_array_append_val (self->lanes, lane);
    }
  g_variant_lookup (all, "counters", "a(ss)", &counters);
  while (counters != NULL && g_variant_iter_next (counters, "(&s&s)", &field, &filter))
    weft_view_add_counter (self, field, filter);
  return self;
}
