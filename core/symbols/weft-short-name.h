/* Any thread may call this. */
#pragma once

#include <glib.h>

/* A C++ function without its return type, and with "…" for its template arguments and parameters
 * where those are long: `std::vector<…>::push_back(…)`. Any other text stays as it is. */
char *weft_short_name (const char *name);
/* Only the function's own part of that: `push_back(…)`; but all of a text such as
 * "TOPIC: FUNCTION", whose start says most. Points into `short_name`. */
const char *weft_short_name_get_tail (const char *short_name);
/* Whether a table's column of that key has names, and not sentences that merely contain one. */
gboolean weft_short_name_suits_column (const char *key);
