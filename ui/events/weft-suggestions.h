/* The list below the entry for a filter or a query: completions of a word, or earlier entries.
 * The entry keeps the focus; Up and Down choose, Tab and Enter accept, Esc closes. */
#pragma once

#include "ui/events/weft-history.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_SUGGESTIONS (weft_suggestions_get_type ())
G_DECLARE_FINAL_TYPE (WeftSuggestions, weft_suggestions, WEFT, SUGGESTIONS, GtkPopover)

/* Becomes a child of `entry`, from which the caller unparents it. */
WeftSuggestions *weft_suggestions_new (WeftSession *session, GtkEntry *entry, WeftHistoryKind kind);
void weft_suggestions_show_completions (WeftSuggestions *self);
void weft_suggestions_show_history (WeftSuggestions *self);
/* Gives TRUE if it used the key. */
gboolean weft_suggestions_handle_key (WeftSuggestions *self, guint keyval);
