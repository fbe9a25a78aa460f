/* One open trace and all that its views share. Views never call each other: they change the session
 * or one of its parts, and redraw when it changes. For the main thread.
 *
 * A session keeps its index and its parts for life. Another trace gets a new session, with new
 * views. A view holds a reference, and connects with g_signal_connect_object().
 *
 * Signals:
 *   "trace-changed"     the trace has grown, and its successor has taken its place
 *   "growth-indexed"    the index has followed; "catalog-changed" comes next
 *   "catalog-changed"   indexing has advanced; a few times a second, and once it is complete
 *   "symbols-changed" (const char *path)   addresses may have other names
 *   "pins-changed"
 *   "highlight-changed"
 *   "reveal-lane" (const WeftLaneKey *)
 *   "toast" (const char *text, const char *label, const char *action)
 *   "cache-damaged" (const char *message)   the trace must be opened again
 * Properties: "indexing", "progress", "time-style". */
#pragma once

#include <adwaita.h>

#include "core/base/weft-time-text.h"
#include "ui/session/weft-matches.h"
#include "ui/session/weft-selection.h"
#include "ui/session/weft-viewport.h"

typedef struct _WeftBookmarkModel WeftBookmarkModel;

#define WEFT_TYPE_SESSION (weft_session_get_type ())
G_DECLARE_FINAL_TYPE (WeftSession, weft_session, WEFT, SESSION, GObject)

/* Starts indexing. `options` may be NULL. A demo keeps its bookmarks in the user's data. */
WeftSession *weft_session_new (WeftTrace *trace, const WeftIndexOptions *options, gboolean is_demo);
/* Stops indexing and counting, whoever still holds a reference. */
void weft_session_close (WeftSession *self);

/* None of these is ever NULL. Take a reference before handing one to a worker. */
WeftTrace *weft_session_get_trace (WeftSession *self);
WeftIndex *weft_session_get_index (WeftSession *self);
WeftCatalog *weft_session_get_catalog (WeftSession *self);
/* Whether the catalog, so far, tells what any CPU did. */
gboolean weft_session_has_cpu_states (WeftSession *self);
/* Hands over the successor of a growing trace, which it refs. */
void weft_session_set_trace (WeftSession *self, WeftTrace *successor);
/* A trace from a relay, a pipe or a device cannot be opened again. */
void weft_session_set_is_stream (WeftSession *self, gboolean is_stream);
gboolean weft_session_is_stream (WeftSession *self);

WeftViewport *weft_session_get_viewport (WeftSession *self);
WeftSelection *weft_session_get_selection (WeftSession *self);
/* See weft_index_add_symbol_path(). */
void weft_session_add_symbols (WeftSession *self, const char *path);

WeftMatches *weft_session_get_filter (WeftSession *self);
WeftMatches *weft_session_get_search (WeftSession *self);
WeftBookmarkModel *weft_session_get_bookmarks (WeftSession *self);
/* What the timeline shows besides its own lanes; anyone may add and remove. */
GListStore *weft_session_get_extra_lanes (WeftSession *self); /* WeftLane */
GListStore *weft_session_get_overlays (WeftSession *self);    /* WeftOverlay */
/* The paths of the fields that the event list shows as columns. */
GtkStringList *weft_session_get_field_columns (WeftSession *self);

gboolean weft_session_is_indexing (WeftSession *self);
void weft_session_stop_indexing (WeftSession *self);
void weft_session_resume_indexing (WeftSession *self);

WeftTimeStyle weft_session_get_time_style (WeftSession *self);
void weft_session_set_time_style (WeftSession *self, WeftTimeStyle style);
/* In the chosen style; and as numbers of events if the trace has no time. */
char *weft_session_format_time (WeftSession *self, WeftTime time);
char *weft_session_format_duration (WeftSession *self, gint64 ns);

/* WeftLaneKey, in the order of pinning. */
const GArray *weft_session_get_pins (WeftSession *self);
gboolean weft_session_is_pinned (WeftSession *self, const WeftLaneKey *lane);
void weft_session_set_pinned (WeftSession *self, const WeftLaneKey *lane, gboolean pinned);
/* Asks the timeline to bring a lane into sight, which it also does for the selection's. */
void weft_session_reveal_lane (WeftSession *self, const WeftLaneKey *lane);

typedef struct
{
  WeftLaneKey lane;
  WeftRange range;
} WeftHighlight;

/* A path across lanes, in time order, that the timeline outlines and joins up. Copies `steps`. */
void weft_session_set_highlight (WeftSession *self, const WeftHighlight *steps, guint n_steps);
const GArray *weft_session_get_highlight (WeftSession *self);

/* Shows plain text for some seconds. */
void weft_session_say (WeftSession *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Likewise, with a button that has `label` and activates the window's `action`. */
void
weft_session_offer (WeftSession *self, const char *text, const char *label, const char *action);

/* Fails with WEFT_ERROR_USAGE if no part of `range` is within the trace. */
gboolean weft_session_check_range (WeftSession *self, WeftRange range, GError **error);
