#include "ui/session/weft-viewport.h"

#include <adwaita.h>
#include <math.h>

#define MIN_SPAN 10
#define ANIMATION_MS 180
#define MAX_HISTORY 200
/* Steps that follow each other within this time are one move. */
#define STEP_PAUSE_US (700 * G_TIME_SPAN_MILLISECOND)

struct _WeftViewport
{
  GObject parent_instance;

  WeftRange bounds;
  WeftRange range;
  WeftRange origin; /* of the animation */
  WeftRange target;
  GArray *past;
  GArray *future;
  gint64 last_step_us;
  gboolean following;
  GtkWidget *widget; /* weak */
  AdwAnimation *animation;
};

G_DEFINE_FINAL_TYPE (WeftViewport, weft_viewport, G_TYPE_OBJECT)

enum
{
  PROP_FOLLOWING = 1,
  PROP_CAN_GO_BACK,
  PROP_CAN_GO_FORWARD,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

static gint64
span_of (WeftRange range)
{
  return range.end - range.begin;
}

/* Keeps the range's length and middle as far as the bounds allow. */
static WeftRange
confine (WeftRange bounds, __int128 begin, __int128 span)
{
  gint64 whole = MAX (span_of (bounds), MIN_SPAN);
  gint64 length = (gint64) CLAMP (span, MIN_SPAN, whole);

  begin += (span - length) / 2;
  begin = CLAMP (begin, bounds.begin, (__int128) bounds.begin + whole - length);
  return (WeftRange){ (WeftTime) begin, weft_time_clamp (begin + length) };
}

static void
show (WeftViewport *self, WeftRange range)
{
  if (range.begin == self->range.begin && range.end == self->range.end)
    return;
  self->range = range;
  g_signal_emit (self, changed_signal, 0);
}

/* The duration changes by the same factor in each frame, which the eye takes for a steady zoom. */
static void
animate (double progress, gpointer data)
{
  WeftViewport *self = data;
  double from = (double) span_of (self->origin), to = (double) span_of (self->target);
  double span = from * pow (to / from, progress);
  double left = fabs (to - from) > from / 100 ? (to - span) / (to - from) : 1 - progress;
  __int128 back = (__int128) (left * (double) (self->origin.begin - self->target.begin));

  show (self, progress >= 1 ? self->target
                            : confine (self->bounds, self->target.begin + back, (__int128) span));
}

static void
stop_animation (WeftViewport *self)
{
  if (self->animation && adw_animation_get_state (self->animation) == ADW_ANIMATION_PLAYING)
    adw_animation_pause (self->animation);
  g_clear_object (&self->animation);
}

static void
move (WeftViewport *self, WeftRange target, gboolean animated)
{
  stop_animation (self);
  self->origin = self->range;
  self->target = target;
  if (!animated || !self->widget)
    {
      show (self, target);
      return;
    }
  self->animation = adw_timed_animation_new (
      self->widget, 0, 1, ANIMATION_MS, adw_callback_animation_target_new (animate, self, NULL));
  adw_animation_play (self->animation);
}

static void
notify_history (WeftViewport *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_GO_BACK]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_GO_FORWARD]);
}

static void
navigate (WeftViewport *self, __int128 begin, __int128 span, gboolean is_step, gboolean animated)
{
  WeftRange target = confine (self->bounds, begin, span);
  gint64 now = g_get_monotonic_time ();

  if (target.begin == self->target.begin && target.end == self->target.end)
    return;
  if (!is_step || now - self->last_step_us > STEP_PAUSE_US)
    {
      if (self->past->len == MAX_HISTORY)
        g_array_remove_index (self->past, 0);
      g_array_append_val (self->past, self->target);
      g_array_set_size (self->future, 0);
      notify_history (self);
    }
  self->last_step_us = is_step ? now : 0;
  weft_viewport_set_following (self, FALSE);
  move (self, target, animated);
}

static void
travel (WeftViewport *self, GArray *from, GArray *to)
{
  WeftRange target;

  if (from->len == 0)
    return;
  target = g_array_index (from, WeftRange, from->len - 1);
  g_array_set_size (from, from->len - 1);
  g_array_append_val (to, self->target);
  self->last_step_us = 0;
  notify_history (self);
  weft_viewport_set_following (self, FALSE);
  move (self, target, TRUE);
}

static void
show_newest (WeftViewport *self, gint64 span)
{
  move (self, confine (self->bounds, (__int128) self->bounds.end - span, span), FALSE);
}

static void
weft_viewport_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftViewport *self = WEFT_VIEWPORT (object);

  if (id == PROP_FOLLOWING)
    g_value_set_boolean (value, self->following);
  else
    g_value_set_boolean (value, (id == PROP_CAN_GO_BACK ? self->past : self->future)->len > 0);
}

static void
weft_viewport_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  weft_viewport_set_following (WEFT_VIEWPORT (object), g_value_get_boolean (value));
}

static void
weft_viewport_finalize (GObject *object)
{
  WeftViewport *self = WEFT_VIEWPORT (object);

  stop_animation (self);
  g_clear_weak_pointer (&self->widget);
  g_array_unref (self->past);
  g_array_unref (self->future);
  G_OBJECT_CLASS (weft_viewport_parent_class)->finalize (object);
}

static void
weft_viewport_class_init (WeftViewportClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->get_property = weft_viewport_get_property;
  object_class->set_property = weft_viewport_set_property;
  object_class->finalize = weft_viewport_finalize;

  properties[PROP_FOLLOWING] =
      g_param_spec_boolean ("following", NULL, NULL, FALSE, flags | G_PARAM_WRITABLE);
  properties[PROP_CAN_GO_BACK] = g_param_spec_boolean ("can-go-back", NULL, NULL, FALSE, flags);
  properties[PROP_CAN_GO_FORWARD] =
      g_param_spec_boolean ("can-go-forward", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  changed_signal = g_signal_new ("changed", WEFT_TYPE_VIEWPORT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
weft_viewport_init (WeftViewport *self)
{
  self->past = g_array_new (FALSE, FALSE, sizeof (WeftRange));
  self->future = g_array_new (FALSE, FALSE, sizeof (WeftRange));
}

WeftViewport *
weft_viewport_new (WeftRange bounds)
{
  WeftViewport *self = g_object_new (WEFT_TYPE_VIEWPORT, NULL);

  self->bounds = bounds;
  self->range = self->target = confine (bounds, bounds.begin, span_of (bounds));
  return self;
}

void
weft_viewport_set_widget (WeftViewport *self, GtkWidget *widget)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  move (self, self->target, FALSE);
  g_set_weak_pointer (&self->widget, widget);
}

void
weft_viewport_set_bounds (WeftViewport *self, WeftRange bounds)
{
  gboolean shows_all = span_of (self->target) >= span_of (self->bounds);

  self->bounds = bounds;
  if (self->following)
    show_newest (self, span_of (shows_all ? bounds : self->target));
}

WeftRange
weft_viewport_get_range (WeftViewport *self)
{
  g_return_val_if_fail (WEFT_IS_VIEWPORT (self), WEFT_RANGE_NONE);

  return self->range;
}

WeftRange
weft_viewport_get_target (WeftViewport *self)
{
  g_return_val_if_fail (WEFT_IS_VIEWPORT (self), WEFT_RANGE_NONE);

  return self->target;
}

void
weft_viewport_go_to (WeftViewport *self, WeftRange range)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  navigate (self, range.begin, span_of (range), FALSE, TRUE);
}

void
weft_viewport_frame (WeftViewport *self, WeftRange range)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  __int128 span = span_of (range);
  __int128 margin = span > 0 ? span / 12 + 1 : span_of (self->target) / 2;

  navigate (self, range.begin - margin, span + 2 * margin, FALSE, TRUE);
}

void
weft_viewport_reveal (WeftViewport *self, WeftTime time)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  if (time < self->target.begin || time > self->target.end)
    navigate (self, (__int128) time - span_of (self->target) / 2, span_of (self->target), TRUE,
              TRUE);
}

void
weft_viewport_drag_to (WeftViewport *self, WeftRange range)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  navigate (self, range.begin, span_of (range), TRUE, FALSE);
}

void
weft_viewport_zoom (WeftViewport *self, double factor, double anchor, gboolean animated)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  gboolean was_following = self->following;
  double old = (double) span_of (self->target);
  double span = MAX (factor > 1 ? ceil (old * factor) : floor (old * factor), MIN_SPAN);

  /* Zooming chooses how much of the newest to see, and so goes on following. */
  if (was_following)
    anchor = 1;
  navigate (self, self->target.begin + (__int128) round ((old - span) * anchor), (__int128) span,
            TRUE, animated && !was_following);
  weft_viewport_set_following (self, was_following);
}

void
weft_viewport_pan (WeftViewport *self, double share, gboolean animated)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  gint64 span = span_of (self->target);
  double distance = share * (double) span;

  navigate (self, self->target.begin + (__int128) (share > 0 ? ceil (distance) : floor (distance)),
            span, TRUE, animated);
}

void
weft_viewport_go_back (WeftViewport *self)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  travel (self, self->past, self->future);
}

void
weft_viewport_go_forward (WeftViewport *self)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  travel (self, self->future, self->past);
}

gboolean
weft_viewport_get_following (WeftViewport *self)
{
  g_return_val_if_fail (WEFT_IS_VIEWPORT (self), FALSE);

  return self->following;
}

void
weft_viewport_set_following (WeftViewport *self, gboolean following)
{
  g_return_if_fail (WEFT_IS_VIEWPORT (self));

  if (self->following == following)
    return;
  self->following = following;
  if (following)
    show_newest (self, span_of (self->target));
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FOLLOWING]);
}
