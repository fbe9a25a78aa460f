#pragma once

#include "ui/session/weft-job.h"
#include "ui/timeline/weft-lane-view.h"
#include "ui/timeline/weft-scene.h"

typedef enum
{
  WEFT_DRAG_NONE,
  WEFT_DRAG_SELECT,
  WEFT_DRAG_PAN,
  WEFT_DRAG_ZOOM,
  WEFT_DRAG_MOVE, /* of a row, by its name */
} WeftDragKind;

struct _WeftLaneView
{
  GtkWidget parent_instance;

  WeftSession *session;
  WeftViewport *viewport;
  WeftSelection *selection;
  WeftLaneModel *model;
  WeftScene *scene;
  GActionMap *actions;
  GtkAdjustment *scroll;
  GtkWidget *scrollbar;
  GtkWidget *tip;
  GtkWidget *menu;

  /* The latest picture, and what it was drawn for. NULL if it is out of date. */
  GskRenderNode *picture;
  WeftSceneLayout drawn_layout;
  const WeftPalette *drawn_palette;

  /* The row that keys act on: a lane or a group, found again in each new list. */
  int cursor_row;
  WeftLane *cursor_lane;
  char *cursor_group;
  gboolean wants_best_match;
  gboolean has_lane_to_reveal;
  WeftLaneKey lane_to_reveal;

  gboolean has_pointer;
  double pointer_x;
  double pointer_y;
  WeftJob *hoverer;
  WeftJob *chooser;
  WeftJob *measurer;
  WeftTime snapped[2]; /* the selection's ends that lie on an edge or event; or WEFT_TIME_NONE */
  WeftJob *stepper;
  GArray *steps; /* those that wait for the one under way */

  struct
  {
    WeftDragKind kind;
    gboolean moved;
    double x, y;
    WeftTime anchor;
    gboolean is_anchored; /* at an end of the selection, which must not snap anew */
    WeftRange range;
    double scroll;
  } drag;
  double pinch_scale;
};

WeftSceneLayout weft_lane_view_get_layout (WeftLaneView *self);
/* `x` as a share of the time axis, from 0 to 1; and as a time. */
double weft_lane_view_x_to_share (WeftLaneView *self, double x);
WeftTime weft_lane_view_x_to_time (WeftLaneView *self, double x);
double weft_lane_view_time_to_x (WeftLaneView *self, WeftTime time);
/* -1 if there is none. */
int weft_lane_view_row_at (WeftLaneView *self, double y);
/* `y` within a row, as its lane has it: from its top, and without the stretch. */
double weft_lane_view_y_in_row (WeftLaneView *self, int row, double y);
/* The row at `y` that the cursor's can change places with; or -1. */
int weft_lane_view_find_drop (WeftLaneView *self, double y);

/* weft-lane-view-cursor.c */
void weft_lane_view_init_cursor (WeftLaneView *self);
void weft_lane_view_update_scroll (WeftLaneView *self);
/* Also scrolls it into sight. */
void weft_lane_view_set_cursor (WeftLaneView *self, int row);
/* The thread or CPU of the cursor's lane, or NULL. */
const WeftLaneKey *weft_lane_view_get_cursor_key (WeftLaneView *self);

/* weft-lane-view-pointer.c */
void weft_lane_view_init_pointer (WeftLaneView *self);

/* weft-lane-view-pick.c */
void weft_lane_view_init_picking (WeftLaneView *self);
void weft_lane_view_update_tip (WeftLaneView *self);
void weft_lane_view_hide_tip (WeftLaneView *self);
/* Selects what the cursor's lane has at `time`: the instant, or `whole`. */
void weft_lane_view_choose (WeftLaneView *self, WeftTime time, double y, gboolean whole);

/* weft-lane-view-measure.c */
void weft_lane_view_init_measuring (WeftLaneView *self);
/* Selects from the drag's start to (x, y), on all the lanes between. */
void weft_lane_view_measure_to (WeftLaneView *self, double x, double y, gboolean snaps);
/* Whether the selection has `time` as an end that has snapped. */
gboolean weft_lane_view_has_snapped (WeftLaneView *self, WeftTime time);

/* weft-lane-view-steps.c */
typedef struct
{
  gboolean by_event; /* or else by state */
  gboolean backward;
  gboolean extends;
} WeftLaneStep;

void weft_lane_view_init_stepping (WeftLaneView *self);
void weft_lane_view_step (WeftLaneView *self, WeftLaneStep step);
/* The filter, narrowed to the cursor's lane; NULL if that has no events of its own. */
char *weft_lane_view_dup_lane_filter (WeftLaneView *self);

/* weft-lane-view-actions.c */
void weft_lane_view_init_actions (WeftLaneView *self);
void weft_lane_view_update_actions (WeftLaneView *self);
void weft_lane_view_show_menu (WeftLaneView *self, double x, double y);
