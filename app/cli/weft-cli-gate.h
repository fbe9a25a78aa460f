/* --fail-if. */
#pragma once

#include "core/analysis/report/weft-question.h"
#include "weft-cli.h"

/* Sets the style's gate, if the option was given. */
gboolean weft_cli_open_gate (WeftCli *self, GError **error);
/* Fails if an empty answer only means that the trace has nothing of the kind. */
gboolean weft_cli_check_gate_kind (WeftCli *self,
                                   const WeftQuestion *question,
                                   const WeftReport *report,
                                   GError **error);
/* Sets the exit code once the command has run. Fails if the gate could not have tripped. */
gboolean weft_cli_close_gate (WeftCli *self, GError **error);
