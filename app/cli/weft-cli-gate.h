/* --fail-if. */
#pragma once

#include "core/analysis/report/weft-question.h"
#include "weft-cli.h"

/* Sets the style's gate, if the option was given. */
gboolean weft_cli_open_gate (WeftCli *self, GError **error);
/* Before the first row: these fail if the column `key` is to equal something other than one of
 * `words`, or "cause" something other than a cause. */
gboolean weft_cli_check_gate_words (WeftCli *self,
                                    const char *key,
                                    const char *const *words,
                                    GError **error);
gboolean weft_cli_check_gate_causes (WeftCli *self, GError **error);
/* Fails if an empty answer only means that the trace has nothing of the kind or the name. */
gboolean weft_cli_check_gate_kind (WeftCli *self,
                                   const WeftQuestion *question,
                                   const WeftReport *report,
                                   GError **error);
/* Fails if no thread has the id of --tid, or no CPU the number of --cpu. It builds the index. */
gboolean weft_cli_check_scope (WeftCli *self, GError **error);
/* Sets the exit code once the command has run. Fails if the gate could not have tripped. */
gboolean weft_cli_close_gate (WeftCli *self, GError **error);
