/* Lists and edits bookmarks. Offers the window bookmarks.add, .edit, .next and .previous. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_BOOKMARKS_PANEL (weft_bookmarks_panel_get_type ())
G_DECLARE_FINAL_TYPE (WeftBookmarksPanel, weft_bookmarks_panel, WEFT, BOOKMARKS_PANEL, GtkBox)

GtkWidget *weft_bookmarks_panel_new (WeftSession *session);
