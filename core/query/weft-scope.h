/* The part of a trace that a question is about. Any thread may read one. */
#pragma once

#include "core/filter/weft-filter.h"

/* In a scope's lane: a thread of that id or a CPU of that number on any host, or born at any time.
 */
#define WEFT_ANY_MACHINE G_MAXUINT
#define WEFT_ANY_BIRTH WEFT_TIME_NONE

/* Owns nothing. */
typedef struct
{
  WeftRange range;
  guint machine; /* or WEFT_ANY_MACHINE */
  /* WeftLaneKey, or NULL. If there are threads, only those count; likewise for CPUs. */
  GArray *lanes;
  WeftFilter *filter; /* or NULL */
} WeftScope;

#define WEFT_SCOPE_ALL ((WeftScope){ WEFT_RANGE_ALL, WEFT_ANY_MACHINE })

/* The first of its threads, or of its CPUs; NULL if it leaves those open. */
const WeftLaneKey *weft_scope_get_thread (const WeftScope *self);
const WeftLaneKey *weft_scope_get_cpu (const WeftScope *self);

/* What is of no thread or no CPU has the id -1, and counts only if the scope leaves that open. */
gboolean weft_scope_has_thread (const WeftScope *self, const WeftLaneKey *thread);
gboolean weft_scope_has_cpu (const WeftScope *self, guint machine, int cpu);
/* Whether its range, host and lanes leave nothing of the trace out. */
gboolean weft_scope_is_whole (const WeftScope *self, const WeftTrace *trace);
