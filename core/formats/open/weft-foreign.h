/* Traces that Weft does not read, but can name. */
#pragma once

#include <glib.h>

/* "Perfetto" or "Chrome" if a file that starts with `head` is such a trace; else NULL. A zero byte
 * follows `head`. */
const char *weft_foreign_recognize (const char *head, gsize length);
