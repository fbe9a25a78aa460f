/* The time axis above the lanes, with bookmarks and the length of the selection. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "ui/timeline/weft-canvas.h"

#define WEFT_RULER_HEIGHT 40
/* Bookmarks take the part above this. */
#define WEFT_RULER_FLAG_HEIGHT 20

/* The grid's lines go on down to `bottom`. */
void weft_ruler_draw_grid (WeftCanvas *canvas, double bottom);
void weft_ruler_draw (WeftCanvas *canvas, double bottom);

/* The bookmark whose flag is at `x`, or NULL. */
const WeftBookmark *weft_ruler_find_bookmark (WeftCanvas *canvas, double x);
