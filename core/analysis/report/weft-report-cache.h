/* Keeps a small report that takes long to make in the cache, as a section that depends on the
 * index's trace and states, and on `key`. Not for the main thread. */
#pragma once

#include "core/analysis/report/weft-report.h"

/* Fills in the rows, the sentence and the notes of an empty report with the same columns; and its
 * histogram and worst instances, where it has room for those. */
gboolean weft_report_load (WeftReport *self, WeftIndex *index, const char *key);
/* One that cannot be kept is no error. */
void weft_report_save (WeftReport *self, WeftIndex *index, const char *key);
