#include "core/analysis/tracks/weft-rule-lanes.h"

#include "core/rules/weft-rule-engine.h"
#include "core/rules/weft-rule-reader.h"

typedef struct
{
  WeftTracks tracks;
  WeftRules *rules;
  WeftRuleEngine *engine;
  GString *text;
  WeftTime time; /* these two of the event in hand */
  guint32 host;
} Lanes;

static void
free_lanes (WeftProducer *producer)
{
  Lanes *self = (Lanes *) producer;

  weft_tracks_clear (&self->tracks);
  weft_rule_engine_free (self->engine);
  g_string_free (self->text, TRUE);
}

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  guint32 host = source->machine;

  return weft_rules_apply_to (((Lanes *) producer)->rules, class) ? g_memdup2 (&host, sizeof host)
                                                                  : NULL;
}

static gpointer
new_reader (WeftProducer *producer, const WeftTrace *trace)
{
  return weft_rule_reader_new (((Lanes *) producer)->rules);
}

static void
free_reader (WeftWorker *worker)
{
  weft_rule_reader_free (worker->data);
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer host)
{
  const GByteArray *readings = weft_rule_reader_read (worker->data, event);
  guint32 *record = weft_scan_job_emit (worker->job, sizeof *record + readings->len);

  record[0] = *(const guint32 *) host;
  memcpy (record + 1, readings->data, readings->len);
}

static void
assign (const WeftAssignment *assignment, gpointer data)
{
  Lanes *self = data;
  WeftDatum value = assignment->value;

  if (assignment->target != WEFT_TARGET_LANE || !assignment->is_change)
    return;

  if (*assignment->note == 0)
    *assignment->note =
        1
        + weft_tracks_add (
            &self->tracks,
            (WeftTrack){ weft_index_identify_thread (
                             self->tracks.producer.index, self->host,
                             assignment->is_about_thread ? assignment->subject.number : -1,
                             self->time),
                         0, assignment->path });
  if (value.text != NULL)
    weft_datum_append (value, g_string_truncate (self->text, 0));
  if (value.kind == WEFT_DATUM_NONE)
    weft_tracks_close (&self->tracks, *assignment->note - 1, self->time, TRUE);
  else
    weft_tracks_open (&self->tracks, *assignment->note - 1, self->time,
                      value.text != NULL ? weft_tracks_intern (&self->tracks, self->text->str)
                      : value.kind == WEFT_DATUM_REAL ? WEFT_NAME_OF_REALS
                      : value.is_hex                  ? WEFT_NAME_OF_HEX
                                                      : 0,
                      value.number);
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  Lanes *self = (Lanes *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      const guint32 *host = weft_record_data (records[i]);

      self->time = records[i]->order;
      self->host = *host;
      weft_rule_engine_run (self->engine, (const guint8 *) (host + 1), assign, self);
    }
}

WeftTracks *
weft_rule_lanes_get (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, NULL);

  static const WeftProducerClass class = { .name = "lanes",
                                           .version = 3,
                                           .probe = probe,
                                           .worker_new = new_reader,
                                           .worker_free = free_reader,
                                           .map = map,
                                           .fold = fold,
                                           .pack = weft_tracks_pack,
                                           .unpack = weft_tracks_unpack,
                                           .free = free_lanes };
  WeftRules *rules = weft_index_get_rules (index);
  Lanes *self;

  if (rules == NULL)
    return NULL;
  self = g_new0 (Lanes, 1);
  self->tracks.producer =
      (WeftProducer){ &class, g_strdup (rules->text), WEFT_NEEDS_EARLIER_STATES };
  weft_tracks_init (&self->tracks);
  self->rules = rules;
  self->engine = weft_rule_engine_new (rules);
  self->text = g_string_new (NULL);
  return weft_index_add_producer (index, &self->tracks.producer);
}
