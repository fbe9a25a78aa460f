/* A row of the timeline. To add one, subclass this and put it in the session's extra lanes. For the
 * main thread, except where it says otherwise. The worker that lists the lanes calls its getters.
 */
#pragma once

#include "ui/timeline/weft-canvas.h"

#define WEFT_LANE_HEIGHT 22

/* What is at a place on a lane. */
typedef struct
{
  char *title;     /* plain text, for the tooltip's first line */
  char *text;      /* its further lines, or NULL */
  WeftRange range; /* what a double click selects; the tooltip adds its start and duration */
  gboolean has_interval;
  WeftInterval interval;
  gboolean has_event;
  WeftEventId event;
  gboolean is_elsewhere; /* it stands for `range` on `lane`, where a click goes */
  WeftLaneKey lane;
} WeftLaneItem;

#define WEFT_TYPE_LANE (weft_lane_get_type ())
G_DECLARE_DERIVABLE_TYPE (WeftLane, weft_lane, WEFT, LANE, WeftTileSource)

struct _WeftLaneClass
{
  WeftTileSourceClass parent_class;

  /* Usually calls weft_canvas_paint_tiles() with the lane itself as the source. */
  void (*draw) (WeftLane *self, WeftCanvas *canvas);
  /* Optional, and runs on a worker. Fills in what is at `time`, or failing that within `slack` of
   * it, `y` pixels below the lane's top. FALSE if there is nothing. */
  gboolean (*pick) (WeftLane *self,
                    WeftIndex *index,
                    WeftTime time,
                    gint64 slack,
                    double y,
                    WeftLaneItem *item);
  /* Optional, for a lane of numbers: offers to save those in `range`. Such a lane is hatched where
   * events are missing. */
  void (*export_values) (WeftLane *self, GtkWidget *view, WeftSession *session, WeftRange range);
};

/* Plain text. The subtitle is dimmed, and may be NULL. */
void weft_lane_set_title (WeftLane *self, const char *title, const char *subtitle);
const char *weft_lane_get_title (WeftLane *self);
const char *weft_lane_get_subtitle (WeftLane *self);
void weft_lane_set_height (WeftLane *self, int height);
int weft_lane_get_height (WeftLane *self);

/* Before adding an extra lane, give it either the thread or CPU that it goes under, or the
 * translated title of the group that it goes in. */
void weft_lane_set_key (WeftLane *self, const WeftLaneKey *key);
const WeftLaneKey *weft_lane_get_key (WeftLane *self);
void weft_lane_set_group (WeftLane *self, const char *group);
const char *weft_lane_get_group (WeftLane *self);
/* A lane aside from the main story: its group starts collapsed where there are threads' states,
 * and a search shows it only if it matches. */
void weft_lane_set_aside (WeftLane *self, gboolean aside);
gboolean weft_lane_get_aside (WeftLane *self);
/* Whether its menu offers to take it out of the extra lanes. */
void weft_lane_set_removable (WeftLane *self, gboolean removable);
gboolean weft_lane_get_removable (WeftLane *self);

void weft_lane_item_clear (WeftLaneItem *item);
