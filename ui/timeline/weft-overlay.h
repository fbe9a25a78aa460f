/* Something drawn across lanes, such as arrows. To add one, subclass this and put it in the
 * session's overlays. It is a tile source, so that it can have workers fetch what is visible;
 * weft_tile_source_invalidate() also redraws it. */
#pragma once

#include "ui/timeline/weft-canvas.h"

#define WEFT_TYPE_OVERLAY (weft_overlay_get_type ())
G_DECLARE_DERIVABLE_TYPE (WeftOverlay, weft_overlay, WEFT, OVERLAY, WeftTileSource)

struct _WeftOverlayClass
{
  WeftTileSourceClass parent_class;

  /* The canvas spans all visible lanes: see weft_canvas_find_lane(). */
  void (*draw) (WeftOverlay *self, WeftCanvas *canvas);
};
