/* Answers the questions about an event that cost something, only when they are asked. An inspector
 * is for one thread at a time, and is fastest when a stream's events come in order. */
#pragma once

#include "core/index/weft-index.h"
#include "core/state/weft-switch-finder.h"
#include "core/trace/weft-event.h"

typedef struct _WeftInspector WeftInspector;

/* `index` must outlive it, and need not be built: the thread comes from the event's context or the
 * nearest switch. */
WeftInspector *weft_inspector_new (WeftIndex *index);
void weft_inspector_free (WeftInspector *self);
/* Whether this trace's switches leave so much open that only a built index can name the threads. */
gboolean weft_inspector_needs_index (WeftIndex *index);

/* Each result is valid until the inspector is asked about another event, or the cursor moves. */
const WeftFields *weft_inspector_get_fields (WeftInspector *self, const WeftEvent *event);
/* The header and the context of the event's packet; NULL if it has no context, or is damaged. */
const WeftFields *weft_inspector_get_packet (WeftInspector *self, const WeftEvent *event);
/* To look its thread up in the index, use weft_runner_get_id(). */
const WeftRunner *weft_inspector_get_runner (WeftInspector *self, const WeftEvent *event);
/* The same, but perhaps without its name, which may cost a second reading of the stream. */
const WeftRunner *weft_inspector_get_nameless_runner (WeftInspector *self, const WeftEvent *event);
/* These give -1 if it is unknown. The process needs the index, unless the context names it. */
int weft_inspector_get_cpu (WeftInspector *self, const WeftEvent *event);
gint64 weft_inspector_get_pid (WeftInspector *self, const WeftEvent *event);

/* Whether a program logged it, and not a kernel. */
gboolean weft_inspector_is_user_event (WeftInspector *self, const WeftEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftInspector, weft_inspector_free)
