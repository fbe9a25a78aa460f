/* What the events before a cut have told of threads and CPUs. Private to cuts. */
#pragma once

#include "core/index/weft-index.h"

/* For each machine, the text of weft-opening.h or NULL. Of a large trace it reads only what lies
 * just before `time`, unless nothing but its start names the threads. */
GPtrArray *weft_look_back (WeftIndex *index,
                           WeftTime time,
                           gboolean with_states,
                           WeftProgress *progress,
                           GError **error);
