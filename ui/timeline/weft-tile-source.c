#include "ui/timeline/weft-tile-source.h"

typedef struct
{
  guint generation;
} WeftTileSourcePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (WeftTileSource, weft_tile_source, G_TYPE_OBJECT)

static guint invalidated_signal;

static void
weft_tile_source_class_init (WeftTileSourceClass *class)
{
  invalidated_signal = g_signal_new ("invalidated", WEFT_TYPE_TILE_SOURCE, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
weft_tile_source_init (WeftTileSource *self)
{
}

void
weft_tile_source_invalidate (WeftTileSource *self)
{
  g_return_if_fail (WEFT_IS_TILE_SOURCE (self));

  WeftTileSourcePrivate *priv = weft_tile_source_get_instance_private (self);

  priv->generation++;
  g_signal_emit (self, invalidated_signal, 0);
}

guint
weft_tile_source_get_generation (WeftTileSource *self)
{
  WeftTileSourcePrivate *priv = weft_tile_source_get_instance_private (self);

  return priv->generation;
}
