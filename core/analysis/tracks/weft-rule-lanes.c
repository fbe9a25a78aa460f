#include "core/analysis/tracks/weft-rule-lanes.h"

#include "core/rules/weft-rule-engine.h"
#include "core/rules/weft-rule-reader.h"

typedef struct
{
  WeftTracks *tracks; /* which own this */
  WeftRules *rules;
  WeftRuleEngine *engine;
  GString *text;
  WeftTime time; /* these two of the event in hand */
  guint32 host;
} Lanes;

static void
free_lanes (gpointer data)
{
  Lanes *self = data;

  weft_rule_engine_free (self->engine);
  g_string_free (self->text, TRUE);
  g_free (self);
}

static gpointer
probe (const WeftSource *source, const WeftEventClass *class, gpointer data)
{
  guint32 host = source->machine;

  return weft_rules_apply_to (((Lanes *) data)->rules, class) ? g_memdup2 (&host, sizeof host)
                                                              : NULL;
}

static gpointer
new_reader (gpointer data)
{
  return weft_rule_reader_new (((Lanes *) data)->rules);
}

static void
map (WeftScanJob *job,
     const WeftEvent *event,
     gconstpointer host,
     WeftInspector *inspector,
     gpointer reader)
{
  const GByteArray *readings = weft_rule_reader_read (reader, event);
  guint32 *record = weft_scan_job_emit (job, sizeof *record + readings->len);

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
            self->tracks,
            (WeftTrack){ self->host, assignment->is_about_thread ? assignment->subject.number : -1,
                         0, assignment->path });
  weft_datum_append (value, g_string_truncate (self->text, 0));
  if (value.kind == WEFT_DATUM_NONE)
    weft_tracks_close (self->tracks, *assignment->note - 1, self->time, TRUE);
  else
    weft_tracks_open (self->tracks, *assignment->note - 1, self->time,
                      value.text != NULL ? weft_tracks_intern (self->tracks, self->text->str) : 0,
                      value.number);
}

static void
fold (const WeftRecord *record, gpointer data)
{
  const guint32 *host = weft_record_data (record);
  Lanes *self = data;

  self->time = record->order;
  self->host = *host;
  weft_rule_engine_run (self->engine, (const guint8 *) (host + 1), assign, self);
}

WeftTracks *
weft_rule_lanes_new (WeftIndex *index, WeftRules *rules)
{
  static const WeftPassFuncs funcs = { .probe = probe,
                                       .worker_new = new_reader,
                                       .worker_free = (GDestroyNotify) weft_rule_reader_free,
                                       .map = map,
                                       .fold = fold };
  Lanes *self = g_new0 (Lanes, 1);

  self->rules = rules;
  self->engine = weft_rule_engine_new (rules);
  self->text = g_string_new (NULL);
  return self->tracks = weft_tracks_new (index, &funcs, self, free_lanes);
}
