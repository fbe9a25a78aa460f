/* What the user asks a window to open, and how to show it. */
#pragma once

#include "core/formats/open/weft-open.h"
#include "ui/session/weft-session.h"

/* It owns all its members, which may be NULL except for the first two. */
typedef struct
{
  GPtrArray *paths; /* ends with NULL */
  GArray *offsets;  /* WeftOffset */
  gboolean is_demo;
  gboolean follow;
  char *metadata; /* describes the one path, which is a pipe or a device */
  char *from;
  char *to;
  char *filter;
  char *rules; /* a path; otherwise those beside the trace apply */
  GStrv symbols;
} WeftRequest;

WeftRequest *weft_request_new (void);
/* The same traces, without the range and the filter. */
WeftRequest *weft_request_copy_traces (const WeftRequest *self);
void weft_request_free (WeftRequest *self);

/* Makes a relative path absolute. Ignores one that is there already. */
void weft_request_add_path (WeftRequest *self, const char *path);
/* Adds the demo: the one in the build folder if the program runs from there. */
void weft_request_add_demo (WeftRequest *self);
/* Replaces an earlier offset for the same `trace`. */
void weft_request_set_offset (WeftRequest *self, const char *trace, WeftClockMap map);

/* Whether it is for a relay, a pipe or a device, and not for files. */
gboolean weft_request_is_stream (const WeftRequest *self);

/* All that a session starts from. */
typedef struct
{
  WeftTrace *trace;
  WeftIndexOptions options; /* it owns the rules and the paths */
  GError *rules_error;      /* why the rules beside the trace are not in use; or NULL */
} WeftOpened;

/* Blocks: not for the main thread. */
WeftOpened *weft_request_open (const WeftRequest *self, GCancellable *cancellable, GError **error);
void weft_opened_free (WeftOpened *opened);

/* Sets the session's visible range and filter, as far as the request has them. */
gboolean weft_request_apply (const WeftRequest *self, WeftSession *session, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftRequest, weft_request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftOpened, weft_opened_free)
