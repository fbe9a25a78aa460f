/* Opens what the user named, in whatever format. */
#pragma once

#include "core/formats/weft-open-options.h"

/* Each path is a trace's folder or file, a folder above traces, a file within a trace, or an
 * archive. Reads little but metadata and packet headers, but blocks: not for the main thread. Fails
 * if nothing can be read; a part that cannot becomes a diagnostic. `options` may be NULL. */
WeftTrace *weft_trace_open (const char *const *paths,
                            const WeftOpenOptions *options,
                            GCancellable *cancellable,
                            GError **error);
