/* A marker describes its payload with a printf-like format, such as "pid %d state #2d%ld". */
#pragma once

#include "core/formats/legacy/lttng0/weft-lttng0-layout.h"

typedef struct
{
  const char *channel; /* "" before version 2.3 */
  const char *name;
  const char *format;
  guint id;
  /* In bytes. */
  guint int_size;
  guint long_size;
  guint pointer_size;
  guint size_t_size;
  guint alignment;
} WeftLttng0Marker;

gboolean weft_lttng0_marker_is_sound (const WeftLttng0Marker *self);

/* In the compact channel, the payload starts with the word that is the event's header. */
WeftType *weft_lttng0_marker_build_payload (const WeftLttng0Marker *marker,
                                            const WeftLttng0Layout *layout,
                                            gboolean is_compact,
                                            WeftSchema *schema,
                                            GError **error);
