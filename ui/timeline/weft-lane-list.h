/* The rows of the timeline, searched, sorted and grouped. A worker builds a list, which then never
 * changes. Rows are plain records, so that 100,000 of them cost little. */
#pragma once

#include "core/trace/weft-gaps.h"
#include "ui/timeline/weft-lane.h"

typedef enum
{
  WEFT_SORT_CPU_TIME,
  WEFT_SORT_NAME,
  WEFT_SORT_ID,
} WeftLaneOrder;

/* A row, with those beneath it, goes before or after another. Both are weft_lane_list_identify().
 */
typedef struct
{
  guint64 row;
  guint64 target;
  gboolean is_after;
} WeftLaneMove;

typedef struct
{
  WeftIndex *index;
  WeftRange range; /* in sight */
  char *search;    /* or NULL */
  WeftLaneOrder order;
  gboolean hide_idle;
  gboolean hide_absent; /* those not alive in `range`, unless they are searched for */
  gboolean has_wanted;
  WeftLaneKey wanted; /* listed in spite of all that */
  gboolean collapse_processes;
  GStrv toggled; /* the ids of the groups that differ from the above */
  GArray *pins;
  GArray *moves;  /* WeftLaneMove, in the order that they were made */
  double stretch; /* see weft_canvas_get_stretch() */
  GPtrArray *extra_lanes;
} WeftLaneQuery;

typedef enum
{
  WEFT_ROW_GROUP,
  WEFT_ROW_CPU,
  WEFT_ROW_THREAD,
  WEFT_ROW_STREAM,
  WEFT_ROW_EXTRA,
} WeftRowKind;

typedef struct
{
  int y;
  guint16 height;
  guint8 kind;
  guint8 depth;
  guint32 item; /* into the groups, the catalog's CPUs or threads, the streams or the extra lanes */
} WeftLaneRow;

typedef struct
{
  char *id;
  char *title;
  char *subtitle;
  gboolean collapsed;
  GArray *threads; /* WeftLaneKey: the first of a collapsed process; or NULL */
} WeftLaneGroup;

typedef struct
{
  WeftTrace *trace;
  WeftCatalog *catalog;
  WeftRange range; /* the query's */
  GPtrArray *extra_lanes;
  GArray *groups;
  GArray *rows;
  guint n_pinned_rows; /* they come first */
  int best_match;      /* the row of the thread that the search most likely means, or -1 */
  int height;
  double stretch;                 /* the query's */
  guint32 busiest[WEFT_N_COLORS]; /* the ids of the threads that have a colour of their own */
  gboolean has_states;
  guint states; /* a bit for each WeftState that may occur */
  GArray *gaps; /* WeftGap */

  /* Private. */
  GArray *places;
} WeftLaneList;

void weft_lane_query_free (WeftLaneQuery *query);

/* Not for the main thread. Gives NULL only when cancelled. */
WeftLaneList *weft_lane_list_new (const WeftLaneQuery *query, GCancellable *cancellable);
WeftLaneList *weft_lane_list_ref (WeftLaneList *self);
/* For the main thread. */
void weft_lane_list_unref (WeftLaneList *self);

/* The row of a thread or CPU, or of the collapsed group that holds it; or -1. */
int weft_lane_list_find (const WeftLaneList *self, const WeftLaneKey *key);
/* The row of the first thread from `row` on that `other` lists too, at `other_row`; or -1. */
int weft_lane_list_find_common (const WeftLaneList *self,
                                guint row,
                                const WeftLaneList *other,
                                guint *other_row);
/* Stands for a row in later lists too. */
guint64 weft_lane_list_identify (const WeftLaneList *self, guint index);
/* The row after a row and those beneath it. */
guint weft_lane_list_skip (const WeftLaneList *self, guint index);
/* The row that holds `y`, or the number of rows if it is below them all. */
guint weft_lane_list_row_at (const WeftLaneList *self, double y);

static inline const WeftLaneRow *
weft_lane_list_row (const WeftLaneList *self, guint index)
{
  return &g_array_index (self->rows, WeftLaneRow, index);
}

/* NULL unless the row is a group's heading. */
static inline const WeftLaneGroup *
weft_lane_list_group (const WeftLaneList *self, guint index)
{
  const WeftLaneRow *row = weft_lane_list_row (self, index);

  return row->kind == WEFT_ROW_GROUP ? &g_array_index (self->groups, WeftLaneGroup, row->item)
                                     : NULL;
}

/* For a list that is being built: puts its rows in the user's order. Returns a new array with the
 * place that each row has got, or NULL if none has moved. */
guint *weft_lane_list_apply_moves (WeftLaneList *self, const GArray *moves);
