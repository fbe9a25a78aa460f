#include "ui/timeline/weft-lane.h"

#include "core/base/weft-text.h"

typedef struct
{
  char *title;
  char *subtitle;
  char *group;
  int height; /* atomic */
  gboolean has_key;
  gboolean removable;
  gboolean aside;
  WeftLaneKey key;
} WeftLanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (WeftLane, weft_lane, WEFT_TYPE_TILE_SOURCE)

static WeftLanePrivate *
private_of (WeftLane *self)
{
  return weft_lane_get_instance_private (self);
}

static void
weft_lane_finalize (GObject *object)
{
  WeftLanePrivate *priv = private_of (WEFT_LANE (object));

  g_free (priv->title);
  g_free (priv->subtitle);
  g_free (priv->group);
  G_OBJECT_CLASS (weft_lane_parent_class)->finalize (object);
}

static void
weft_lane_class_init (WeftLaneClass *class)
{
  G_OBJECT_CLASS (class)->finalize = weft_lane_finalize;
}

static void
weft_lane_init (WeftLane *self)
{
  private_of (self)->title = g_strdup ("");
  private_of (self)->height = WEFT_LANE_HEIGHT;
}

static void
replace_line (char **line, const char *text)
{
  g_autofree char *old = *line;

  *line = text ? weft_text_line (text, -1) : NULL;
}

void
weft_lane_set_title (WeftLane *self, const char *title, const char *subtitle)
{
  g_return_if_fail (WEFT_IS_LANE (self));

  replace_line (&private_of (self)->title, title);
  replace_line (&private_of (self)->subtitle, subtitle);
}

const char *
weft_lane_get_title (WeftLane *self)
{
  return private_of (self)->title;
}

const char *
weft_lane_get_subtitle (WeftLane *self)
{
  return private_of (self)->subtitle;
}

void
weft_lane_set_height (WeftLane *self, int height)
{
  g_return_if_fail (WEFT_IS_LANE (self));

  g_atomic_int_set (&private_of (self)->height, height);
}

int
weft_lane_get_height (WeftLane *self)
{
  return g_atomic_int_get (&private_of (self)->height);
}

void
weft_lane_set_key (WeftLane *self, const WeftLaneKey *key)
{
  g_return_if_fail (WEFT_IS_LANE (self));

  private_of (self)->has_key = TRUE;
  private_of (self)->key = *key;
}

const WeftLaneKey *
weft_lane_get_key (WeftLane *self)
{
  return private_of (self)->has_key ? &private_of (self)->key : NULL;
}

void
weft_lane_set_group (WeftLane *self, const char *group)
{
  g_return_if_fail (WEFT_IS_LANE (self));

  replace_line (&private_of (self)->group, group);
}

const char *
weft_lane_get_group (WeftLane *self)
{
  return private_of (self)->group;
}

void
weft_lane_set_aside (WeftLane *self, gboolean aside)
{
  g_return_if_fail (WEFT_IS_LANE (self));

  private_of (self)->aside = aside;
}

gboolean
weft_lane_get_aside (WeftLane *self)
{
  return private_of (self)->aside;
}

void
weft_lane_set_removable (WeftLane *self, gboolean removable)
{
  g_return_if_fail (WEFT_IS_LANE (self));

  private_of (self)->removable = removable;
}

gboolean
weft_lane_get_removable (WeftLane *self)
{
  return private_of (self)->removable;
}

void
weft_lane_item_clear (WeftLaneItem *item)
{
  g_clear_pointer (&item->title, g_free);
  g_clear_pointer (&item->text, g_free);
}
