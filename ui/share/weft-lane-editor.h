/* The dialog in which one definition of a lane is written, above a preview of what it gives. */
#pragma once

#include "core/rules/weft-rules-edit.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_LANE_EDITOR (weft_lane_editor_get_type ())
G_DECLARE_FINAL_TYPE (WeftLaneEditor, weft_lane_editor, WEFT, LANE_EDITOR, AdwWindow)

/* These give the dialog, which is shown and belongs to GTK. `event` and `field` may be "". */
GtkWindow *weft_lane_editor_add (GtkWindow *parent,
                                 WeftSession *session,
                                 const char *event,
                                 const char *field);
GtkWindow *weft_lane_editor_edit (GtkWindow *parent, WeftSession *session, const char *definition);

/* Translated. */
const char *weft_lane_kind_get_title (WeftDraftKind kind);
