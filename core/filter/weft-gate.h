/* An expression in the filter language over the columns of a table, which notes whether any row
 * matches. For one table, and one thread at a time. Failures are WEFT_ERROR_USAGE. */
#pragma once

#include "core/base/weft-time-text.h"

typedef struct _WeftGate WeftGate;

WeftGate *weft_gate_new (const char *text, GError **error);
void weft_gate_free (WeftGate *self);

/* For the table. Each of these is false once the gate has failed. */
gboolean weft_gate_set_columns (WeftGate *self, const char *const *keys, WeftTimeBase base);
/* A cell that is not given is empty, and passes no comparison. */
void weft_gate_add_integer (WeftGate *self, guint column, __int128 value);
void weft_gate_add_time (WeftGate *self, guint column, WeftTime time);
void weft_gate_add_real (WeftGate *self, guint column, double value);
void weft_gate_add_text (WeftGate *self, guint column, const char *text);
gboolean weft_gate_end_row (WeftGate *self);

/* Fails if the expression does not suit the table, so that it could never have matched. */
gboolean weft_gate_check (const WeftGate *self, GError **error);
gboolean weft_gate_has_columns (const WeftGate *self);
guint64 weft_gate_count_matches (const WeftGate *self);
/* The values that the column `key` was to equal, and equals in no row. The strings are the gate's.
 */
GPtrArray *weft_gate_list_unmet (const WeftGate *self, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftGate, weft_gate_free)
