/* The values of `name = value;` entries. A wrong value sets the metadata's error and gives a
 * harmless result, so that callers check once, after a whole block. */
#pragma once

#include "core/formats/ctf/tsdl/weft-tsdl-tree.h"

typedef struct
{
  const char *word;
  int value;
} WeftTsdlChoice;

#define WEFT_TSDL_NATIVE_ORDER 0

/* Sets found[i] to the entry called names[i], or NULL; `names` ends with NULL. Reports entries that
 * are unknown or repeated. */
void weft_tsdl_find_entries (WeftTsdlTree *tree,
                             const WeftTsdlStatement *body,
                             const char *const *names,
                             const WeftTsdlStatement **found);

/* `what` names the value in messages. */
__int128 weft_tsdl_value_get_number (WeftTsdlTree *tree,
                                     const WeftTsdlValue *value,
                                     const char *what,
                                     __int128 least,
                                     __int128 most);
guint64 weft_tsdl_value_get_alignment (WeftTsdlTree *tree, const WeftTsdlValue *value);

/* These give `fallback`, or else NULL or FALSE, if `entry` is NULL. */
__int128 weft_tsdl_get_number (WeftTsdlTree *tree,
                               const WeftTsdlStatement *entry,
                               __int128 least,
                               __int128 most,
                               __int128 fallback);
const char *weft_tsdl_get_text (WeftTsdlTree *tree, const WeftTsdlStatement *entry);
/* Likewise, but the first complains of a number, and the second of quotes. */
const char *weft_tsdl_get_string (WeftTsdlTree *tree, const WeftTsdlStatement *entry);
const char *weft_tsdl_get_word (WeftTsdlTree *tree, const WeftTsdlStatement *entry);
/* For an attribute that Weft has no use for: complains of a value of another kind. */
void
weft_tsdl_check_kind (WeftTsdlTree *tree, const WeftTsdlStatement *entry, WeftTsdlValueKind kind);
/* `choices` ends with a NULL word, whose value is the fallback. Letter case does not matter. */
int weft_tsdl_get_choice (WeftTsdlTree *tree,
                          const WeftTsdlStatement *entry,
                          const WeftTsdlChoice *choices);
gboolean weft_tsdl_get_boolean (WeftTsdlTree *tree, const WeftTsdlStatement *entry);
/* G_LITTLE_ENDIAN, G_BIG_ENDIAN or WEFT_TSDL_NATIVE_ORDER. */
int weft_tsdl_get_byte_order (WeftTsdlTree *tree, const WeftTsdlStatement *entry);
gboolean weft_tsdl_get_uuid (WeftTsdlTree *tree, const WeftTsdlStatement *entry, guint8 uuid[16]);
