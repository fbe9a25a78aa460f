/* What the analysis views of one session share: the baseline, and the lanes of spans and rules,
 * which it puts on the timeline once the trace is indexed. For the main thread.
 *
 * Signals: "spans-changed", "baseline-changed". */
#pragma once

#include "core/analysis/tracks/weft-spans.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_ANALYSES (weft_analyses_get_type ())
G_DECLARE_FINAL_TYPE (WeftAnalyses, weft_analyses, WEFT, ANALYSES, GObject)

/* It belongs to the session. */
WeftAnalyses *weft_analyses_get (WeftSession *session);

/* Fails if the definition does not suit the trace, or if its name is taken. */
gboolean
weft_analyses_add_span (WeftAnalyses *self, const WeftSpanDefinition *definition, GError **error);
/* Names the functions afresh, also from this program or listing. */
void weft_analyses_add_symbols (WeftAnalyses *self, const char *path);

typedef struct
{
  WeftIndex *index; /* the session's, or another trace's; NULL if there is none */
  WeftRange range;
  char *title;
} WeftBaseline;

const WeftBaseline *weft_analyses_get_baseline (WeftAnalyses *self);
/* Copies `baseline`, which may be NULL. */
void weft_analyses_set_baseline (WeftAnalyses *self, const WeftBaseline *baseline);
/* Opens another trace in the background, and then makes it the baseline. */
void weft_analyses_open_baseline (WeftAnalyses *self, const char *path);
