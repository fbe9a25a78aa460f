/* A numeric field over time. Its expression is FIELD, `sum(FIELD)`, `rate(FIELD)` or
 * `slope(FIELD)`, and may go on with `by KEY`; see docs/resources.md. */
#pragma once

#include "core/analysis/resources/weft-chart.h"

typedef struct _WeftCounter WeftCounter;

/* `function` and `key` may be NULL. */
char *weft_counter_spell (const char *function, const char *field, const char *key);

/* A producer, which belongs to the index. Never waits. `filter` (or NULL) picks the events. Fails
 * with WEFT_ERROR_USAGE. */
WeftCounter *
weft_counter_get (WeftIndex *index, const char *expression, const char *filter, GError **error);
/* These keep the index. */
WeftCounter *weft_counter_ref (WeftCounter *self);
void weft_counter_unref (WeftCounter *self);

/* Builds it (see weft_producer_build()), and gives a new chart, named by the expression. */
WeftChart *weft_counter_build (WeftCounter *self, WeftProgress *progress, GError **error);
