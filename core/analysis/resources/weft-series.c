#include "core/analysis/resources/weft-series.h"

#include "core/base/weft-real.h"
#include "core/base/weft-text.h"

static guint
hash_series (gconstpointer data)
{
  const WeftTimeSeries *self = data;

  return ((g_int64_hash (&self->id) * 31 + self->machine) * 31 + self->kind)
         ^ g_str_hash (self->name);
}

static gboolean
series_equal (gconstpointer first, gconstpointer second)
{
  const WeftTimeSeries *a = first, *b = second;

  return a->kind == b->kind && a->id == b->id && a->machine == b->machine
         && strcmp (a->name, b->name) == 0;
}

static void
free_series (gpointer data)
{
  g_free (((WeftTimeSeries *) data)->plot);
  g_free (data);
}

void
weft_series_set_init (WeftSeriesSet *self, guint limit)
{
  self->limit = limit;
  self->series = g_ptr_array_new_with_free_func (free_series);
  self->by_identity = g_hash_table_new (hash_series, series_equal);
  self->strings = g_string_chunk_new (4096);
}

void
weft_series_set_clear (WeftProducer *producer)
{
  WeftSeriesSet *self = (WeftSeriesSet *) producer;

  g_hash_table_unref (self->by_identity);
  g_ptr_array_unref (self->series);
  g_string_chunk_free (self->strings);
}

GArray *
weft_series_set_list (WeftSeriesSet *self, gboolean *is_full)
{
  g_return_val_if_fail (self != NULL, NULL);

  GArray *list = g_array_new (FALSE, FALSE, sizeof (WeftTimeSeries));

  weft_store_lock (self->producer.store);
  for (guint i = 0; i < self->series->len; i++)
    g_array_append_vals (list, self->series->pdata[i], 1);
  *is_full = self->is_full;
  weft_store_unlock (self->producer.store);
  return list;
}

static const char *
keep (WeftSeriesSet *self, const char *text)
{
  g_autofree char *valid = weft_text_valid (text, -1);

  return g_string_chunk_insert_const (self->strings, valid);
}

static WeftTimeSeries *
add (WeftSeriesSet *self, WeftTimeSeries series)
{
  WeftTimeSeries *added = g_memdup2 (&series, sizeof series);

  added->name = keep (self, series.name);
  added->number = self->series->len;
  g_ptr_array_add (self->series, added);
  g_hash_table_add (self->by_identity, added);
  return added;
}

WeftTimeSeries *
weft_series_get (WeftSeriesSet *set, guint kind, guint machine, gint64 id, const char *name)
{
  WeftTimeSeries key = { kind, machine, id, name, 0, "", WEFT_TIME_MAX, WEFT_NO_LANE };
  WeftTimeSeries *found = g_hash_table_lookup (set->by_identity, &key);

  if (G_LIKELY (found != NULL))
    return found;
  if (!g_utf8_validate (name, -1, NULL))
    {
      g_autofree char *valid = weft_text_valid (name, -1);

      return weft_series_get (set, kind, machine, id, valid);
    }
  set->is_full |= set->series->len >= set->limit;
  return set->is_full ? NULL : add (set, key);
}

void
weft_series_set_label (WeftSeriesSet *set, WeftTimeSeries *self, const char *label)
{
  if (self != NULL && strcmp (self->label, label) != 0)
    self->label = keep (set, label);
}

void
weft_series_put_level (WeftSeriesSet *set, WeftTimeSeries *self, WeftTime time, double level)
{
  if (self == NULL)
    return;
  if (self->plot == NULL)
    self->plot = weft_plot_new (set->producer.store, &self->lane);
  self->is_level = TRUE;
  weft_plot_add (self->plot, time, self->value = level);
}

static void
append (WeftSeriesSet *set, WeftTimeSeries *self, WeftTime time, guint8 state)
{
  if (self->lane == WEFT_NO_LANE)
    self->lane = weft_store_add_lane (set->producer.store);
  weft_store_append (set->producer.store, self->lane, time, state, 0, weft_real_pack (self->value));
}

void
weft_series_put_amount (WeftSeriesSet *set, WeftTimeSeries *self, WeftTime time, double amount)
{
  if (self == NULL)
    return;
  self->value += amount;
  append (set, self, time, 0);
}

void
weft_series_put_state (WeftSeriesSet *set, WeftTimeSeries *self, WeftTime time, guint8 state)
{
  if (self != NULL)
    append (set, self, time, state);
}

void
weft_series_set_pack (WeftProducer *producer, GByteArray *out)
{
  const WeftSeriesSet *self = (WeftSeriesSet *) producer;

  weft_pack_number (out, self->is_full);
  weft_pack_number (out, self->series->len);
  for (guint i = 0; i < self->series->len; i++)
    {
      const WeftTimeSeries *series = self->series->pdata[i];

      weft_pack_number (out, series->kind);
      weft_pack_number (out, series->machine);
      weft_pack_number (out, series->id);
      weft_pack_string (out, series->name);
      weft_pack_string (out, series->label);
      weft_pack_after (out, series->end, WEFT_TIME_MAX);
      weft_pack_number (out, series->is_level);
      weft_pack_number (out, series->lane + 1);
      weft_pack_number (out, weft_real_pack (series->value));
    }
}

void
weft_series_set_unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftSeriesSet *self = (WeftSeriesSet *) producer;
  guint32 n_lanes = weft_store_get_n_lanes (producer->store);

  self->is_full = weft_unpack_below (in, 2);
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftTimeSeries series = { weft_unpack_number (in) };

      series.machine = weft_unpack_below (in, trace->machines->len);
      series.id = (gint64) weft_unpack_number (in);
      series.name = weft_unpack_string (in);
      series.label = keep (self, weft_unpack_string (in));
      series.end = weft_unpack_time (in, WEFT_TIME_MAX);
      series.is_level = weft_unpack_below (in, 2);
      series.lane = weft_unpack_below (in, n_lanes + 1) - 1;
      series.value = weft_real_unpack (weft_unpack_number (in));
      in->failed |= series.is_level && (guint64) series.lane + WEFT_PLOT_LANES > n_lanes;
      if (!in->failed)
        add (self, series);
    }
}
