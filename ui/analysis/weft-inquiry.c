#include "ui/analysis/weft-inquiry.h"

#define N_WORST 200

WeftInquiry *
weft_inquiry_new (WeftIndex *index, WeftRange range)
{
  WeftInquiry *self = g_atomic_rc_box_new0 (WeftInquiry);

  self->subject = (WeftInquirySide){ weft_index_ref (index), { .range = range } };
  return self;
}

WeftInquiry *
weft_inquiry_new_like (const WeftInquiry *other)
{
  WeftInquiry *self = weft_inquiry_new (other->subject.index, other->subject.query.range);
  WeftLatencyQuery *query = &self->subject.query;

  self->is_latency = other->is_latency;
  *query = other->subject.query;
  query->spans = query->spans != NULL ? weft_spans_ref (query->spans) : NULL;
  query->group = g_strdup (query->group);
  return self;
}

WeftInquiry *
weft_inquiry_ref (WeftInquiry *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_side (WeftInquirySide *side)
{
  g_clear_pointer (&side->query.spans, weft_spans_unref);
  g_clear_pointer (&side->index, weft_index_unref);
  g_free ((char *) side->query.group);
}

static void
clear_inquiry (gpointer data)
{
  WeftInquiry *self = data;

  g_clear_pointer (&self->report, weft_report_unref);
  g_clear_pointer (&self->latency, weft_latency_unref);
  clear_side (&self->subject);
  clear_side (&self->baseline);
}

void
weft_inquiry_unref (WeftInquiry *self)
{
  g_atomic_rc_box_release_full (self, clear_inquiry);
}

/* `latency` may be NULL. */
static WeftReport *
answer_side (WeftInquiry *self, const WeftInquirySide *side, WeftLatency **latency, GError **error)
{
  const WeftLatencyQuery *query = &side->query;
  g_autoptr (WeftLatency) result = NULL;
  g_autoptr (WeftReport) report = NULL;

  if (!self->is_latency)
    report = weft_statistics_compute (side->index, self->statistics, query->range, query->by_name,
                                      &self->progress, error);
  else if ((query->spans == NULL
            || weft_tracks_build (weft_spans_get_tracks (query->spans), &self->progress, error))
           && (result = weft_latency_compute (side->index, query, N_WORST, &self->progress, error))
                  != NULL)
    report = weft_report_ref (result->groups);

  if (latency != NULL)
    *latency = g_steal_pointer (&result);
  return report != NULL && weft_index_check (side->index, error) ? g_steal_pointer (&report) : NULL;
}

gpointer
weft_inquiry_answer (gpointer data, GCancellable *cancellable, GError **error)
{
  WeftInquiry *self = data;
  g_autoptr (WeftReport) now = NULL;
  g_autoptr (WeftReport) before = NULL;

  self->progress.cancellable = cancellable;
  if ((now = answer_side (self, &self->subject, &self->latency, error)) == NULL
      || (self->baseline.index != NULL
          && (before = answer_side (self, &self->baseline, NULL, error)) == NULL))
    return NULL;

  self->report = before != NULL ? weft_report_compare (now, before) : g_steal_pointer (&now);
  return self;
}
