/* The lanes that the user has defined, as the file of rules has them. Changes are saved in the
 * background, one after the other. Counters follow at once; the rest waits for
 * weft_user_lanes_apply(). For the main thread.
 *
 * Signal "saved" (const char *failure): a change, or reading the file, is done. `failure` is NULL
 * if it went well. */
#pragma once

#include "core/bookmarks/weft-view.h"
#include "core/rules/weft-rules.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_USER_LANES (weft_user_lanes_get_type ())
G_DECLARE_FINAL_TYPE (WeftUserLanes, weft_user_lanes, WEFT, USER_LANES, GObject)

/* Shows the counters of the session's rules. Call it once, with the view that holds the session. */
void weft_user_lanes_install (GtkWidget *view, WeftSession *session);
/* It belongs to the session. */
WeftUserLanes *weft_user_lanes_get (WeftSession *session);

/* NULL if there is no file. Valid until the next "saved". */
const WeftRules *weft_user_lanes_get_rules (WeftUserLanes *self);
/* See weft_rules_replace(). With neither text it only reads the file again. */
void weft_user_lanes_replace (WeftUserLanes *self, const char *before, const char *after);
/* Once all is saved, adds new spans, or opens the trace again if more has changed. */
void weft_user_lanes_apply (WeftUserLanes *self);

/* Saves a span that is on the timeline already. */
void weft_user_lanes_keep_span (WeftUserLanes *self, const WeftSpanDefinition *definition);
/* Shows a counter unless it is there, or says why it cannot. With `keeps` it is saved too. */
void weft_user_lanes_add_counter (WeftUserLanes *self,
                                  const char *expression,
                                  const char *filter,
                                  gboolean keeps);
/* Adds those on the timeline to `view`. */
void weft_user_lanes_list_counters (WeftUserLanes *self, WeftView *view);
