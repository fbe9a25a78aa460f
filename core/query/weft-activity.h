/* Where the rows of a list are in time: the overview's density, and the marks on lanes. Computing
 * is not for the main thread; the result never changes and may go to any thread. */
#pragma once

#include "core/query/weft-rows.h"
#include "core/query/weft-tiles.h"

typedef enum
{
  WEFT_ACTIVITY_ESTIMATED, /* in part from the sizes of packets: ask again later */
  WEFT_ACTIVITY_COUNTED,   /* from counts for runs of about a thousand events; none for threads */
  WEFT_ACTIVITY_EXACT,     /* from the events themselves, when the grid holds few enough */
} WeftActivityDetail;

typedef struct _WeftActivity WeftActivity;

/* Gives NULL only when cancelled. */
WeftActivity *
weft_activity_compute (WeftRowList *rows, const WeftGrid *grid, GCancellable *cancellable);
void weft_activity_unref (WeftActivity *self);

WeftActivityDetail weft_activity_get_detail (const WeftActivity *self);
/* The bytes that it takes. */
gsize weft_activity_get_size (const WeftActivity *self);
/* The rows in each bin. All but the total give NULL if there are none. A lane is a CPU or a
 * thread; a thread's rows are those that it was running for. */
const float *weft_activity_get_total (const WeftActivity *self);
const float *weft_activity_get_stream (const WeftActivity *self, guint stream);
const float *weft_activity_get_lane (const WeftActivity *self, const WeftLaneKey *lane);
/* Only the events that a thread logged itself, in user space. */
const float *weft_activity_get_user_events (const WeftActivity *self, const WeftLaneKey *thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftActivity, weft_activity_unref)
