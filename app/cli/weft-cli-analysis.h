/* What the commands that ask a question have in common. */
#pragma once

#include "core/analysis/report/weft-question.h"
#include "weft-cli.h"

/* With the scope and the limit that the options give. */
WeftQuestion *weft_cli_new_question (WeftCli *self, WeftTopic topic, const char *kind);
/* Asks it with a progress bar, and says the notes of the answer. */
WeftReport *weft_cli_measure (WeftCli *self, const WeftQuestion *question, GError **error);
/* The same, and writes the answer as a table. */
gboolean weft_cli_answer (WeftCli *self, WeftQuestion *question, GError **error);
/* The same for a new question. */
gboolean weft_cli_ask (WeftCli *self, WeftTopic topic, const char *kind, GError **error);
