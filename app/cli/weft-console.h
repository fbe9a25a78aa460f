/* Standard error: messages and the progress bar. All text is made safe for a terminal. */
#pragma once

#include "core/base/weft-diagnostics.h"

void weft_console_say (const char *message);
void weft_console_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Only if standard error is a terminal. */
void weft_console_hint (const char *message);
/* One warning for each kind and file, up to a screenful. */
void weft_console_warn_of (WeftDiagnostics *diagnostics);

/* A bar appears if standard error is a terminal and the work takes long. Any thread may set its
 * progress. Ending no bar does nothing. */
void weft_console_begin_progress (const char *label);
void weft_console_set_progress (double fraction);
void weft_console_end_progress (void);
