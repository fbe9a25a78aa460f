/* What there is to say about a selection, as plain text. */
#pragma once

#include "core/base/weft-time-text.h"
#include "core/query/weft-intervals.h"
#include "core/query/weft-rows.h"

typedef enum
{
  WEFT_DETAILS_GENERAL,
  WEFT_DETAILS_PAYLOAD,
  WEFT_DETAILS_CONTEXT,
  WEFT_N_DETAIL_GROUPS
} WeftDetailGroup;

typedef struct
{
  char *name;
  char *value;
  guint depth;
  char *clause;       /* matches the events that have this value; or NULL */
  char *path;         /* if it is a field; or NULL */
  gboolean is_number; /* a field that can be plotted */
  gboolean is_waker;
  gboolean is_link; /* it leads to these two */
  WeftRange range;
  WeftLaneKey lane;
} WeftDetail;

typedef struct
{
  char *title;
  char *subtitle;
  char *event_name;                        /* or NULL */
  GPtrArray *groups[WEFT_N_DETAIL_GROUPS]; /* WeftDetail */

  /* Where the waker was, if a detail is one. */
  WeftTime wake_time;
  WeftLaneKey waker_lane;
  WeftInterval waker_interval;
} WeftDetails;

/* A copy of the selection, for a worker. */
typedef struct
{
  WeftIndex *index;
  WeftTimeStyle style;
  WeftRange range;
  gboolean has_event, has_lane, has_interval;
  WeftEventId event;
  WeftLaneKey lane;
  WeftInterval interval;
} WeftSubject;

/* Not for the main thread. Fails only when cancelled. */
WeftDetails *
weft_details_gather (const WeftSubject *subject, GCancellable *cancellable, GError **error);
WeftDetails *weft_details_ref (WeftDetails *self);
void weft_details_unref (WeftDetails *self);
