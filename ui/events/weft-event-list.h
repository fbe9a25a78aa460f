/* A table of any number of events. It draws only the visible lines, and follows the selection. */
#pragma once

#include "ui/events/weft-event-pager.h"

#define WEFT_TYPE_EVENT_LIST (weft_event_list_get_type ())
G_DECLARE_FINAL_TYPE (WeftEventList, weft_event_list, WEFT, EVENT_LIST, GtkWidget)

GtkWidget *weft_event_list_new (WeftSession *session, WeftEventPager *pager);
/* In rows, or in time until they are counted. */
GtkAdjustment *weft_event_list_get_vadjustment (WeftEventList *self);
/* In pixels. */
GtkAdjustment *weft_event_list_get_hadjustment (WeftEventList *self);
