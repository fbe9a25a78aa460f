/* Pairs the marks that begin and end spans, and gives each span a row under its thread. Where no
 * thread is known, the stream takes its place. Private to the spans. */
#pragma once

#include "core/analysis/tracks/weft-span-probes.h"
#include "core/analysis/tracks/weft-tracks.h"

/* Taking a free mutex is quicker than this, even while it is traced. */
#define WEFT_MIN_CONTENDED_NS 20000

/* What became of the marks. */
typedef enum
{
  WEFT_TALLY_WHOLE,
  WEFT_TALLY_BEGUN,
  WEFT_TALLY_STRAY,   /* ends without a begin */
  WEFT_TALLY_KEYLESS, /* ends without the key */
  WEFT_TALLY_KEYLESS_BEGIN,
  WEFT_TALLY_ENDLESS,    /* spans whose end is known to be missing */
  WEFT_TALLY_CUT,        /* spans that reach into a gap or a pause */
  WEFT_TALLY_THREADLESS, /* spans that are left out for want of a thread */
  WEFT_TALLY_GUESSED,    /* spans that are whole unless their stream has several threads */
  WEFT_TALLY_UNSTAMPED,  /* messages that were taken, but whose publishing is not shown */
  WEFT_TALLY_UNNAMED,    /* runs of a callback whose creation is not shown */
  WEFT_TALLY_INTERNAL,   /* messages that were passed within a process */
  WEFT_TALLY_REMOTE,     /* messages from another machine */
  WEFT_N_TALLIES
} WeftTally;

typedef struct _WeftSpanPairs WeftSpanPairs;

/* `tracks` and `tallies` must outlive it. */
WeftSpanPairs *weft_span_pairs_new (WeftTracks *tracks,
                                    WeftPairing pairing,
                                    gboolean needs_thread,
                                    guint64 tallies[WEFT_N_TALLIES]);
void weft_span_pairs_free (WeftSpanPairs *self);
/* The trace that the marks are from. */
void weft_span_pairs_set_trace (WeftSpanPairs *self, const WeftTrace *trace);

void weft_span_pairs_begin (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name);
/* `name` replaces the span's, unless it is 0. An end without a begin is only counted. */
void weft_span_pairs_end (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name);
void weft_span_pairs_ask (WeftSpanPairs *self, WeftTime time, const WeftMark *mark);
void weft_span_pairs_retry (WeftSpanPairs *self, const WeftMark *mark);
/* Gives up on all spans that are open on a machine. */
void weft_span_pairs_cut (WeftSpanPairs *self, WeftTime time, guint machine);

/* Adds a whole span, which may begin in the past, under the thread of `mark`. */
void weft_span_pairs_add (WeftSpanPairs *self,
                          WeftRange range,
                          const WeftMark *mark,
                          guint32 name,
                          const WeftLaneKey *sender);
