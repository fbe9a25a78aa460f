/* The other trace of a comparison. Not for the main thread. */
#pragma once

#include "core/index/weft-index.h"

/* Opens it as `model` was opened: with the same jobs, cache and symbols, and with the rules that
 * the user chose for that, or else its own. The result is not built. */
WeftIndex *weft_baseline_open (WeftIndex *model,
                               const char *const *paths,
                               GCancellable *cancellable,
                               GError **error);
