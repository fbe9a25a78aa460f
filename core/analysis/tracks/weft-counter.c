#include "core/analysis/tracks/weft-counter.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/base/weft-bisect.h"
#include "core/filter/weft-field-path.h"
#include "core/filter/weft-filter.h"
#include "core/rules/weft-datum.h"

#define MAX_SERIES 2000
#define MAX_LABELS 64
#define MAX_KEY_BYTES 256
#define N_BY_NAME 8

typedef enum
{
  FUNCTION_NONE,
  FUNCTION_SUM,
  FUNCTION_RATE,
  FUNCTION_SLOPE,
} Function;

typedef enum
{
  KEY_NONE,
  KEY_CPU,
  KEY_TID,
  KEY_PID,
  KEY_COMM,
  KEY_EVENT,
  KEY_FIELD,
} Key;

static const char *const functions[] = { "", "sum", "rate", "slope", NULL };
static const char *const keys[] = { "", "cpu", "tid", "pid", "comm", "event", NULL };

/* The kinds of series. */
enum
{
  VALUES,
  LABEL,     /* an enum's, for the value `id` */
  NO_LABELS, /* not all values are of one enum, or there are too many */
};

struct _WeftCounter
{
  WeftSeriesSet set;
  char *expression;
  Function function;
  Key key;
  WeftFieldPath *path;
  WeftFieldPath *key_path;
  WeftFilter *filter;
  guint n_labels;
  gboolean lacks_labels;
  WeftTimeSeries *only; /* if it is not split */
};

typedef struct
{
  double value;
  const char *label; /* the schema's; "" for an enum's value that has none, and else NULL */
  guint machine;
  char key[];
} Sample;

/* A direct integer member, which is read without decoding the rest; or else no field. */
static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  const WeftFieldPath *path = ((WeftCounter *) producer)->path;
  WeftField field;

  if (!weft_field_path_fits (path, class))
    return NULL;
  field = weft_decoder_find_field (source->decoder, class, path->scope,
                                   g_array_index (path->steps, WeftPathStep, 0).name);
  if (field.type != NULL
      && (field.type->kind != WEFT_TYPE_INTEGER || weft_type_is_wide_integer (field.type)))
    field.type = NULL;
  return g_memdup2 (&field, sizeof field);
}

static gboolean
wants_stream (WeftProducer *producer, const WeftStream *stream)
{
  const WeftFilter *filter = ((WeftCounter *) producer)->filter;

  return filter == NULL || weft_filter_wants_stream (filter, stream);
}

static gpointer
new_text (WeftProducer *producer, const WeftTrace *trace)
{
  return g_string_new (NULL);
}

static void
free_text (WeftWorker *worker)
{
  g_string_free (worker->data, TRUE);
}

static double
value_to_real (const WeftValue *value)
{
  if (value == NULL || value->type->kind > WEFT_TYPE_REAL
      || weft_type_is_wide_integer (value->type))
    return NAN;
  return value->type->kind == WEFT_TYPE_REAL ? value->real
         : value->type->is_signed            ? (double) value->s
                                             : (double) value->u;
}

/* It stays empty if the event has no such thing. */
static void
append_key (const WeftCounter *self, WeftInspector *inspector, const WeftEvent *event, GString *out)
{
  const WeftRunner *runner = self->key == KEY_TID || self->key == KEY_COMM
                                 ? weft_inspector_get_runner (inspector, event)
                                 : NULL;
  gint64 number = self->key == KEY_CPU   ? weft_inspector_get_cpu (inspector, event)
                  : self->key == KEY_PID ? weft_inspector_get_pid (inspector, event)
                  : self->key == KEY_TID && runner->known ? runner->tid
                                                          : -1;

  if (self->key == KEY_FIELD)
    weft_datum_append (
        weft_datum_from_value (weft_field_path_read (self->key_path, inspector, event)), out);
  else if (self->key == KEY_COMM || self->key == KEY_EVENT)
    g_string_append (out, self->key == KEY_COMM ? runner->comm : event->class->name);
  else if (number >= 0)
    weft_datum_append (weft_datum_from_number (number), out);
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const WeftField *field = data;
  const WeftCounter *self = (WeftCounter *) worker->producer;
  WeftValue direct = { .type = field->type };
  const WeftValue *value = &direct;
  GString *key = worker->data;
  Sample sample, *record;

  if (self->filter != NULL && !weft_filter_matches (self->filter, worker->inspector, event))
    return;
  if (field->type != NULL)
    direct.s = weft_event_read_integer (event, field);
  else
    value =
        weft_field_path_resolve (self->path, weft_inspector_get_fields (worker->inspector, event));
  sample = (Sample){ value_to_real (value) };
  if (!isfinite (sample.value))
    return;
  if (value->type->labels != NULL && !value->type->labels_are_bits)
    sample.label = weft_datum_from_value (value).text ?: "";
  if (self->key >= KEY_CPU && self->key <= KEY_PID)
    sample.machine = event->stream->source->machine;
  if (self->key != KEY_NONE)
    {
      append_key (self, worker->inspector, event, g_string_truncate (key, 0));
      g_string_truncate (key, MAX_KEY_BYTES);
    }
  record = weft_scan_job_emit (worker->job, G_STRUCT_OFFSET (Sample, key) + key->len + 1);
  *record = sample;
  memcpy (record->key, key->str, key->len + 1);
}

static void
note_label (WeftCounter *self, const Sample *sample)
{
  WeftTimeSeries *label = sample->label != NULL && fabs (sample->value) <= 0x1p53
                              ? weft_series_get (&self->set, LABEL, 0, (gint64) sample->value, "")
                              : NULL;

  if (label != NULL && label->note++ == 0)
    {
      weft_series_set_label (&self->set, label, sample->label);
      self->n_labels++;
    }
  self->lacks_labels =
      label == NULL || self->n_labels > MAX_LABELS || !g_str_equal (label->label, sample->label);
  if (self->lacks_labels)
    weft_series_get (&self->set, NO_LABELS, 0, 0, "");
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftCounter *self = (WeftCounter *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      const Sample *sample = weft_record_data (records[i]);
      WeftTimeSeries *series =
          self->only ?: weft_series_get (&self->set, VALUES, sample->machine, 0, sample->key);

      if (series == NULL)
        continue;
      self->only = self->key == KEY_NONE ? series : NULL;
      if (self->function == FUNCTION_NONE && !self->lacks_labels)
        note_label (self, sample);
      if (self->function == FUNCTION_RATE)
        weft_series_put_amount (&self->set, series, records[i]->order, sample->value);
      else
        weft_series_put_level (&self->set, series, records[i]->order,
                               sample->value
                                   + (self->function == FUNCTION_SUM ? series->value : 0));
    }
}

static void
free_counter (WeftProducer *producer)
{
  WeftCounter *self = (WeftCounter *) producer;

  weft_series_set_clear (producer);
  g_free (self->expression);
  weft_field_path_free (self->path);
  g_clear_pointer (&self->key_path, weft_field_path_free);
  g_clear_pointer (&self->filter, weft_filter_unref);
}

char *
weft_counter_spell (const char *function, const char *field, const char *key)
{
  g_return_val_if_fail (field != NULL, NULL);

  g_autofree char *head =
      function != NULL ? g_strdup_printf ("%s(%s)", function, field) : g_strdup (field);

  return key != NULL ? g_strconcat (head, " by ", key, NULL) : g_steal_pointer (&head);
}

/* Its place in `names`, or else their number. */
static guint
find_name (const char *const *names, const char *name)
{
  guint place = 0;

  while (names[place] != NULL && !g_str_equal (names[place], name != NULL ? name : ""))
    place++;
  return place;
}

WeftCounter *
weft_counter_get (WeftIndex *index, const char *expression, const char *filter, GError **error)
{
  g_return_val_if_fail (index != NULL && expression != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftProducerClass class = { .name = "counter",
                                           .version = 2,
                                           .probe = probe,
                                           .wants_stream = wants_stream,
                                           .worker_new = new_text,
                                           .worker_free = free_text,
                                           .map = map,
                                           .fold = fold,
                                           .pack = weft_series_set_pack,
                                           .unpack = weft_series_set_unpack,
                                           .free = free_counter };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (GRegex) grammar = g_regex_new (
      "^ *(?|(sum|rate|slope) *\\( *(.*?) *\\)|()(.*?))(?: +by +((?:`[^`]*`|[^` ])+))? *$",
      G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (GStrv) parts =
      g_regex_match (grammar, expression, 0, &match) ? g_match_info_fetch_all (match) : NULL;
  const char *field = parts != NULL ? parts[2] : expression, *key = parts != NULL ? parts[3] : NULL;
  g_autoptr (WeftFieldPath) path = weft_field_path_parse (field, error);
  g_autoptr (WeftFieldPath) key_path = NULL;
  WeftFilter *compiled = NULL;
  WeftCounter *self;

  if (path == NULL || !weft_field_path_check (path, field, trace, error)
      || (find_name (keys, key) == KEY_FIELD
          && (key_path = weft_field_path_find (key, trace, error)) == NULL)
      || (filter != NULL && (compiled = weft_filter_new (trace, filter, NULL, error)) == NULL))
    return NULL;

  self = g_new0 (WeftCounter, 1);
  self->set.producer = (WeftProducer){ &class, g_strjoin ("\n", expression, filter, NULL) };
  weft_series_set_init (&self->set, MAX_SERIES);
  self->expression = g_utf8_make_valid (expression, -1);
  self->function = find_name (functions, parts != NULL ? parts[1] : NULL);
  self->key = find_name (keys, key);
  self->path = g_steal_pointer (&path);
  self->key_path = g_steal_pointer (&key_path);
  self->filter = compiled;
  self->set.producer.reads_symbols = compiled != NULL && weft_filter_reads_symbols (compiled);
  if (self->key == KEY_PID || (compiled != NULL && weft_filter_needs_index (compiled))
      || ((compiled != NULL || self->key != KEY_NONE) && weft_inspector_needs_index (index)))
    self->set.producer.needs = WEFT_NEEDS_ALL_STATES;
  return weft_index_add_producer (index, &self->set.producer);
}

WeftCounter *
weft_counter_ref (WeftCounter *self)
{
  weft_index_ref (self->set.producer.index);
  return self;
}

void
weft_counter_unref (WeftCounter *self)
{
  weft_index_unref (self->set.producer.index);
}

/* Values come first, the largest at their head; and then the labels, rising. */
static int
compare_series (gconstpointer first, gconstpointer second)
{
  const WeftTimeSeries *a = first, *b = second;

  return (int) a->kind - (int) b->kind
             ?: (fabs (a->value) < fabs (b->value)) - (fabs (a->value) > fabs (b->value))
             ?: (a->id > b->id) - (a->id < b->id);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strverscmp (((const WeftTimeSeries *) a)->name, ((const WeftTimeSeries *) b)->name);
}

static void
add_values (const WeftCounter *self, WeftChart *chart, const WeftTimeSeries *series)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->set.producer.index);
  const char *name = series->name;

  if (trace->machines->len > 1 && self->key >= KEY_CPU && self->key <= KEY_PID)
    name =
        weft_chart_print (chart, "%s/%s", (char *) trace->machines->pdata[series->machine], name);
  weft_chart_add (chart, series, name, *name == '\0' && chart->is_split ? _ ("Unknown") : name);
}

static gboolean
is_not_hex (const WeftType *type, gconstpointer data)
{
  return type->base != 16;
}

WeftChart *
weft_counter_build (WeftCounter *self, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftChartStyle styles[] = { WEFT_CHART_LEVEL, WEFT_CHART_LEVEL, WEFT_CHART_RATE,
                                           WEFT_CHART_SLOPE };
  WeftProducer *producer = &self->set.producer;
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (producer->index);
  g_autoptr (GArray) list = NULL;
  WeftChart *chart;
  gboolean is_full;

  if (!weft_producer_build (producer, progress, error))
    return NULL;
  chart = weft_chart_new (producer->index, WEFT_ANY_MACHINE, producer->store,
                          styles[self->function], WEFT_QUANTITY_PLAIN);
  chart->name = chart->title = self->expression;
  chart->is_hex = self->function == FUNCTION_NONE
                  && !weft_field_path_any_type_in_trace (self->path, trace, is_not_hex, NULL);
  chart->is_split = self->key != KEY_NONE;
  list = weft_series_set_list (&self->set, &is_full);
  g_array_sort (list, compare_series);
  /* So that a key has one colour in all its counters. */
  if (list->len > 0)
    qsort (list->data,
           WEFT_BISECT (MIN (list->len, N_BY_NAME), i,
                        g_array_index (list, WeftTimeSeries, i).kind == VALUES),
           sizeof (WeftTimeSeries), compare_names);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftTimeSeries *series = &g_array_index (list, WeftTimeSeries, i);
      WeftChartLabel label = { (double) series->id, series->label };

      if (series->kind == VALUES)
        add_values (self, chart, series);
      else if (series->kind == LABEL && !is_full)
        {
          if (*label.name == '\0')
            label.name = weft_chart_print (chart, "%" G_GINT64_FORMAT, series->id);
          g_array_append_val (chart->labels, label);
        }
      else
        g_array_set_size (chart->labels, 0);
    }
  if (is_full)
    chart->note = _ ("The key has too many values: those that come late are left out.");
  return chart;
}
