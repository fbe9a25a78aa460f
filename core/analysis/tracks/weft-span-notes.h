/* Says what kept spans from being paired. Private to the spans. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/analysis/tracks/weft-span-pairs.h"

/* The keys are the fields that begins and ends should have; or NULL. */
void weft_span_notes_add (WeftReport *report,
                          const guint64 tallies[WEFT_N_TALLIES],
                          const char *key,
                          const char *end_key);
