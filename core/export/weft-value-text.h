/* Decoded values as valid UTF-8, on one line except in CSV. Any thread may call these. */
#pragma once

#include "core/base/weft-text.h"
#include "core/decode/weft-value.h"

/* For people: integers in their declared base, enums by label, `{ a=1, b="x" }` and `[1, 2]`. Text
 * is quoted only within a container. */
char *weft_value_to_text (const WeftValue *value);
void weft_value_append_text (GString *out, const WeftValue *value);

/* The payload's members and then the context's: `comm="control", tid=210, context.vtid=7`. */
char *weft_fields_to_text (const WeftFields *fields);
void weft_fields_append_text (GString *out, const WeftFields *fields);

/* For scripts, as in JSON Lines. */
void weft_value_append_json (GString *out, const WeftValue *value);
/* A cell of its own: decimal integers, and text as it is but for `escape`. */
void weft_value_append_csv (GString *out, const WeftValue *value, WeftEscape escape, gboolean raw);

/* A spreadsheet's cell: a number only if it is decimal, and short enough to stay exact. */
void weft_value_append_cell (GString *row, const WeftValue *value);
/* The labels of an integer, with one character between them. Returns whether any applies. */
gboolean weft_value_append_labels (GString *out,
                                   const WeftValue *value,
                                   const char *separator,
                                   WeftEscape escape);
