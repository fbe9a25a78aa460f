/* Keeps the lines around the visible part of the event list at hand. Its place is an event and not
 * a row number, so that it works anywhere in a list that has not been counted. For the main thread.
 *
 * Signal "changed": other lines are visible, or it has started or stopped waiting for them. */
#pragma once

#include "ui/events/weft-event-lines.h"
#include "ui/events/weft-row-scroll.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_EVENT_PAGER (weft_event_pager_get_type ())
G_DECLARE_FINAL_TYPE (WeftEventPager, weft_event_pager, WEFT, EVENT_PAGER, GObject)

typedef struct
{
  WeftRowPage *page; /* NULL until the filter's first rows have come */
  GArray *lines;     /* WeftLine: the visible ones, and at least a screenful on either side */
  guint top;         /* the first visible line */
  guint n_visible;   /* the whole lines that there is room for */
  gboolean waiting;  /* these are not yet the lines that were asked for */
} WeftEventWindow;

WeftEventPager *weft_event_pager_new (WeftSession *session);

const WeftEventWindow *weft_event_pager_get_window (WeftEventPager *self);
WeftRowPlace weft_event_pager_get_place (WeftEventPager *self);
/* Whether one of the window's events matches the search. */
gboolean weft_event_pager_is_match (WeftEventPager *self, const WeftEventId *id);

void weft_event_pager_set_n_visible (WeftEventPager *self, guint n_visible);
void weft_event_pager_scroll_by (WeftEventPager *self, gint64 lines);
void weft_event_pager_go_to (WeftEventPager *self, WeftRowPlace place);
/* Scrolls to the first line at or after `id`, unless it is visible. */
void weft_event_pager_reveal (WeftEventPager *self, const WeftEventId *id);
