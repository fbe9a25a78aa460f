/* Where the time and the memory went, by function. */
#pragma once

#include "core/analysis/profile/weft-profile.h"
#include "core/analysis/report/weft-question.h"

/* Adds the producers that the trace has events for. Called before indexing begins, it makes them
 * part of that scan. Never waits. */
void weft_profile_add_producers (WeftIndex *index);
/* A new array with a WeftKind for each profile that a complete catalog has events for. Never waits.
 */
GArray *weft_profile_list_kinds (const WeftTrace *trace, const WeftCatalog *catalog);
gboolean weft_profile_is_kind (const char *name);

/* For each function, by falling self: name, count, total, self, source. Without a kind, it is the
 * first that the trace has. `name` chooses among the events that were sampled. */
WeftReport *
weft_topic_profile (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* What such a report was made from, and what it is compared with or NULL. They belong to it. */
const WeftProfile *weft_report_get_profile (const WeftReport *report);
const WeftProfile *weft_report_get_baseline_profile (const WeftReport *report);

/* Who calls the function with that identity, and then whom it calls, each by falling total: name,
 * count, total, role. Not for the main thread. */
WeftReport *weft_profile_list_neighbours (const WeftProfile *self, const char *identity);
