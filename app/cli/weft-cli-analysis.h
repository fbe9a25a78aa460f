/* What the commands that analyse have in common. */
#pragma once

#include "core/analysis/latency/weft-instances.h"
#include "weft-cli.h"

/* Starts a progress bar, which ends with the command or with weft_console_end_progress(). */
WeftProgress weft_cli_begin_work (WeftCli *self, const char *label);
/* Writes the first --limit rows. */
gboolean weft_cli_write_report (WeftCli *self, WeftReport *report, GError **error);
/* Builds the index, and finds the thread that --tid names at `time`. */
gboolean weft_cli_find_thread (WeftCli *self, WeftTime time, WeftLaneKey *lane, GError **error);

/* A new array of the WeftSpans that the trace and its rules define. They are not built. */
GPtrArray *weft_cli_list_spans (WeftCli *self, GError **error);
/* Builds the index, and the spans called `name`. */
WeftSpans *weft_cli_build_spans (WeftCli *self, const char *name, GError **error);
/* Builds what `kind` needs, and fills in a query with --tid and the range. Sets `spans` to a new
 * reference to the query's, if it has any. */
gboolean weft_cli_prepare_latency (WeftCli *self,
                                   const char *kind,
                                   WeftLatencyQuery *query,
                                   WeftSpans **spans,
                                   GError **error);
