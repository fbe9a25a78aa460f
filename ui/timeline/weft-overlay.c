#include "ui/timeline/weft-overlay.h"

G_DEFINE_ABSTRACT_TYPE (WeftOverlay, weft_overlay, WEFT_TYPE_TILE_SOURCE)

static void
weft_overlay_class_init (WeftOverlayClass *class)
{
}

static void
weft_overlay_init (WeftOverlay *self)
{
}
