/* What Weft remembers between runs, in `weft/state.ini` of the user's state directory: the window's
 * shape, the traces opened lately, and how each was being viewed. The file is small, and is read
 * anew for each change, so that windows and processes keep each other's. For the main thread. */
#pragma once

#include "ui/window/weft-request.h"

/* In pixels. */
typedef struct
{
  int width;
  int height;
  int maximized;
  int sidebar_width;
  int timeline_permille; /* of the height that it shares with the pages */
  int pins_sidebar;
} WeftShape;

WeftShape weft_memory_get_shape (void);
void weft_memory_set_shape (WeftShape shape);

/* Also makes the request the most recent. */
void weft_memory_save_view (const WeftRequest *request, WeftSession *session);
void weft_memory_restore_view (const WeftRequest *request, WeftSession *session);

typedef struct
{
  char *id;
  char *title;
  char *place; /* for people */
} WeftRecent;

/* Up to `count` WeftRecent, the latest first. */
GPtrArray *weft_memory_list_recent (guint count);
/* NULL if it has been forgotten. */
WeftRequest *weft_memory_find_recent (const char *id);
void weft_memory_forget (const char *id);
