/* The TCP segments that one host of a trace sent and another received. Private to the alignment of
 * clocks. */
#pragma once

#include "core/base/weft-progress.h"
#include "core/trace/weft-trace.h"

typedef struct
{
  const WeftSource *source; /* NULL while the segment has not been seen at this end */
  WeftTime time;            /* on the source's own clock */
} WeftSegmentEnd;

typedef struct
{
  WeftSegmentEnd sent;
  WeftSegmentEnd received;
} WeftSegment;

/* Whether at least two hosts declare events that show segments. Never waits. */
gboolean weft_segments_are_declared (const WeftTrace *trace);
/* WeftSegments, in no order. Of very many it gives an even sample. */
GArray *weft_segments_match (const WeftTrace *trace,
                             WeftRange range,
                             guint jobs,
                             WeftProgress *progress,
                             GError **error);
