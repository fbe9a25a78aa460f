/* The picture of the timeline: ruler, lane names, lanes and all that lies over them. The screen and
 * exported images both come from here. For the main thread. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "ui/timeline/weft-lane-model.h"

#define WEFT_NAMES_WIDTH 220

typedef struct
{
  double width;
  double height;
  double scroll;  /* pixels of lanes that are above the top */
  int cursor_row; /* or -1 */
  gboolean has_focus_ring;
  gboolean has_legend; /* below `height` */
} WeftSceneLayout;

typedef struct _WeftScene WeftScene;

/* `on_change` is called whenever the picture is out of date. Without it, drawing waits for the
 * tiles that it needs. `font` may be NULL. */
WeftScene *weft_scene_new (WeftSession *session,
                           WeftLaneModel *model,
                           const PangoFontDescription *font,
                           void (*on_change) (gpointer),
                           gpointer data);
void weft_scene_free (WeftScene *self);

/* Returns whether the picture is sharp: no tile had to stand in for another. */
gboolean weft_scene_draw (WeftScene *self,
                          cairo_t *cr,
                          int scale,
                          const WeftPalette *palette,
                          const WeftSceneLayout *layout);
/* The height of the whole picture. */
int weft_scene_measure (WeftScene *self, const WeftSceneLayout *layout);
/* The bookmark whose flag is at `x`, or NULL. */
const WeftBookmark *
weft_scene_find_bookmark (WeftScene *self, const WeftSceneLayout *layout, double x);

gboolean weft_scene_layout_equal (const WeftSceneLayout *a, const WeftSceneLayout *b);
/* The height of the pinned rows, which do not scroll; 0 if there are too many for that. */
int weft_scene_layout_fixed_height (const WeftSceneLayout *layout, const WeftLaneList *list);
double
weft_scene_layout_row_top (const WeftSceneLayout *layout, const WeftLaneList *list, guint row);
/* -1 if there is none. */
int weft_scene_layout_row_at (const WeftSceneLayout *layout, const WeftLaneList *list, double y);

/* Whether a gap in the events is shown on `lane`. */
gboolean weft_lane_shows_gap (WeftLane *lane, const WeftGap *gap);
