/* Each of these fills a spool until its source ends, fails or is cancelled. They block. Private to
 * live traces. */
#pragma once

#include "core/live/weft-relay.h"
#include "core/live/weft-spool.h"

gboolean
weft_receive_session (WeftSpool *spool, WeftRelay *relay, const WeftRelayUrl *url, GError **error);
/* `path` is a FIFO, a device, a file or "-". */
gboolean weft_receive_stream (WeftSpool *spool,
                              const char *path,
                              const char *metadata,
                              GCancellable *cancellable,
                              GError **error);
