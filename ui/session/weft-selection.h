/* What the user has chosen: an instant or a range, and what was pointed at to choose it. For the
 * main thread. Selecting never moves the visible range; ask the viewport for that.
 *
 * Signal "changed". */
#pragma once

#include "core/query/weft-intervals.h"
#include "core/trace/weft-event.h"

#define WEFT_TYPE_SELECTION (weft_selection_get_type ())
G_DECLARE_FINAL_TYPE (WeftSelection, weft_selection, WEFT, SELECTION, GObject)

WeftSelection *weft_selection_new (void);

/* Each of these replaces the whole selection. `lane` may be NULL. */
void weft_selection_clear (WeftSelection *self);
/* An instant if both ends are equal. */
void weft_selection_select_range (WeftSelection *self, WeftRange range, const WeftLaneKey *lane);
/* On any number of threads, or of CPUs: an array of WeftLaneKey. */
void weft_selection_select_lanes (WeftSelection *self, WeftRange range, const GArray *lanes);
/* `range` is the instant that was clicked, or the whole interval. */
void weft_selection_select_interval (WeftSelection *self,
                                     WeftRange range,
                                     const WeftLaneKey *lane,
                                     const WeftInterval *interval);
void
weft_selection_select_event (WeftSelection *self, const WeftEventId *id, const WeftLaneKey *lane);
/* The rows from `anchor` to `cursor`, in either order. `cursor` becomes the chosen event. */
void weft_selection_select_rows (WeftSelection *self,
                                 const WeftEventId *anchor,
                                 const WeftEventId *cursor);

/* FALSE if nothing is selected. `range` may be NULL. */
gboolean weft_selection_get_range (WeftSelection *self, WeftRange *range);
/* WeftLaneKey; never NULL, and valid until the next change. */
const GArray *weft_selection_get_lanes (WeftSelection *self);
/* These give NULL unless there is just one, and are valid until the next change. */
const WeftLaneKey *weft_selection_get_lane (WeftSelection *self);
const WeftInterval *weft_selection_get_interval (WeftSelection *self);
const WeftEventId *weft_selection_get_event (WeftSelection *self);
/* FALSE unless several rows are selected. Both are included. */
gboolean weft_selection_get_rows (WeftSelection *self, WeftEventId *first, WeftEventId *last);
