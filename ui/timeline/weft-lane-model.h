/* Keeps the list of lanes in step with the session and with how the user wants them listed. For the
 * main thread.
 *
 * Signal "changed" (const WeftLaneList *before, or NULL): there is a new list. Properties:
 * "search", "order" ("cpu-time", "name" or "id"), "hide-idle", "hide-absent". */
#pragma once

#include "ui/timeline/weft-lane-list.h"

#define WEFT_TYPE_LANE_MODEL (weft_lane_model_get_type ())
G_DECLARE_FINAL_TYPE (WeftLaneModel, weft_lane_model, WEFT, LANE_MODEL, GObject)

WeftLaneModel *weft_lane_model_new (WeftSession *session);

/* NULL until the first is built. */
const WeftLaneList *weft_lane_model_get_list (WeftLaneModel *self);
/* Whether a newer list is on its way. */
gboolean weft_lane_model_is_busy (WeftLaneModel *self);
/* The lane of a row; NULL for a group's heading. Valid until the next call; take a reference to
 * keep it. */
WeftLane *weft_lane_model_get_lane (WeftLaneModel *self, guint index);

/* Keeps one listed lane from being hidden, until the next is named or a property changes. */
void weft_lane_model_keep_lane (WeftLaneModel *self, const WeftLaneKey *key);
void weft_lane_model_toggle_group (WeftLaneModel *self, const char *id);
void weft_lane_model_collapse_processes (WeftLaneModel *self, gboolean collapse);
/* What the heading of a collapsed process shows, or NULL. Valid until the next call. */
WeftLane *weft_lane_model_get_sum (WeftLaneModel *self, const WeftLaneGroup *group);
/* Puts a row above an earlier one or below a later one, until the order is chosen anew. */
void weft_lane_model_move (WeftLaneModel *self, guint row, guint target);
/* Makes all lanes taller or lower, by a share of their own height. */
void weft_lane_model_stretch (WeftLaneModel *self, double step);
