/* What a definition of a lane would give, before it is saved. */
#pragma once

#include "core/index/weft-index.h"

/* The first rows that `text`, in the language of rules, gives from the start of `range` on, as a
 * table in plain text; "" if there are none. Reads only a part of a large trace. Fails with
 * WEFT_ERROR_USAGE on a mistake. Not for the main thread. */
char *weft_preview_rules (WeftTrace *trace,
                          const char *text,
                          WeftRange range,
                          WeftProgress *progress,
                          GError **error);
