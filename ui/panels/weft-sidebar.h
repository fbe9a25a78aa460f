/* Details, Bookmarks, Event Types and Trace. Offers the window sidebar.show and sidebar.toggle.
 *
 * It is folded away until there are findings, or the user asks for it or selects something that has
 * details. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_SIDEBAR (weft_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (WeftSidebar, weft_sidebar, WEFT, SIDEBAR, GtkBox)

typedef enum
{
  WEFT_ROOM_NONE,   /* it opens only when asked to */
  WEFT_ROOM_LITTLE, /* also for details */
  WEFT_ROOM_PLENTY, /* also for findings, and it stays open if it is pinned */
} WeftRoom;

GtkWidget *weft_sidebar_new (WeftSession *session, gboolean is_pinned);
/* With less room than before, it folds as if it had not been asked for. */
void weft_sidebar_set_room (WeftSidebar *self, WeftRoom room);
/* Whether the user last opened it, rather than closed it, with sidebar.toggle. */
gboolean weft_sidebar_is_pinned (WeftSidebar *self);
