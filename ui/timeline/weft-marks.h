/* Events on the timeline: their density, a mark for each, and the matches of filter and search. */
#pragma once

#include "core/query/weft-activity.h"
#include "ui/timeline/weft-lane.h"

/* Its tiles are WeftActivity. */
#define WEFT_TYPE_ACTIVITY_SOURCE (weft_activity_source_get_type ())
G_DECLARE_FINAL_TYPE (WeftActivitySource,
                      weft_activity_source,
                      WEFT,
                      ACTIVITY_SOURCE,
                      WeftTileSource)

WeftTileSource *weft_activity_source_new (WeftRowList *rows);
/* Replaces `*source` with one for the present expression of `matches`, or NULL if there is none. */
void weft_activity_source_update (WeftTileSource **source, WeftMatches *matches);

/* Whose events: a CPU's or a thread's, or else a stream's. */
typedef struct
{
  const WeftLaneKey *lane;
  guint stream;
} WeftMarkOwner;

/* The rows in a column, given the rows in each bin. */
float weft_column_sum (const WeftPixelColumn *column, const float *counts);

/* All of these draw on the canvas's present lane. */

/* For a lane that has nothing else to show. Returns FALSE if there are too many events in sight to
 * tell whose they are. */
gboolean weft_marks_draw_density (WeftCanvas *canvas, WeftMarkOwner owner, double opacity);
/* For a lane of states: user-space events, and all others once they are few. */
void weft_marks_draw_ticks (WeftCanvas *canvas, WeftMarkOwner owner);
void weft_marks_draw_matches (WeftCanvas *canvas, WeftMarkOwner owner);

/* For a worker: the owner's event nearest to `time`, if it is within `slack`. */
gboolean weft_marks_pick (WeftMarkOwner owner,
                          WeftIndex *index,
                          WeftTime time,
                          gint64 slack,
                          WeftLaneItem *item);
