/* The corrections that align the clocks of several hosts, kept in `info/clocks.ini`. Each holds
 * whenever a trace is opened together with the one that it was measured against. These functions do
 * I/O, and are not for the main thread. */
#pragma once

#include "core/trace/weft-trace.h"

/* While the trace is being opened: sets the map of each source that is not `shifted` yet and has a
 * correction, and marks it as shifted. */
void weft_clock_file_apply (WeftTrace *trace, gboolean *shifted);

/* `maps` has one for each machine, onto the own clock of `reference`; those that were not measured
 * stay as they are. They take effect when the trace is next opened. */
gboolean weft_clock_file_save (const WeftTrace *trace,
                               const WeftSource *reference,
                               const WeftClockMap *maps,
                               GError **error);
gboolean weft_clock_file_forget (const WeftTrace *trace, GError **error);
