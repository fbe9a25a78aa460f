/* The form for a new or a changed bookmark. It is visible only while it is editing. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_BOOKMARK_EDITOR (weft_bookmark_editor_get_type ())
G_DECLARE_FINAL_TYPE (WeftBookmarkEditor, weft_bookmark_editor, WEFT, BOOKMARK_EDITOR, GtkBox)

WeftBookmarkEditor *weft_bookmark_editor_new (WeftSession *session);
/* A bookmark whose id is 0 is a new one. What was being edited is saved first. */
void weft_bookmark_editor_begin (WeftBookmarkEditor *self, const WeftBookmark *bookmark);
