#include "ui/session/weft-selection.h"

typedef struct
{
  gboolean has_range, has_lane, has_interval, has_event;
  WeftRange range;
  WeftLaneKey lane;
  WeftInterval interval;
  WeftEventId anchor;
  WeftEventId cursor;
} Choice;

struct _WeftSelection
{
  GObject parent_instance;
  Choice choice;
  GArray *lanes;
};

G_DEFINE_FINAL_TYPE (WeftSelection, weft_selection, G_TYPE_OBJECT)

static guint changed_signal;

static void
weft_selection_finalize (GObject *object)
{
  g_array_unref (WEFT_SELECTION (object)->lanes);
  G_OBJECT_CLASS (weft_selection_parent_class)->finalize (object);
}

static void
weft_selection_class_init (WeftSelectionClass *class)
{
  G_OBJECT_CLASS (class)->finalize = weft_selection_finalize;
  changed_signal = g_signal_new ("changed", WEFT_TYPE_SELECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
weft_selection_init (WeftSelection *self)
{
  self->lanes = g_array_new (FALSE, FALSE, sizeof (WeftLaneKey));
}

/* By value, since callers may pass on parts of the present choice. */
static void
choose_lanes (WeftSelection *self,
              Choice choice,
              WeftRange range,
              const WeftLaneKey *lanes,
              guint n_lanes)
{
  GArray *copy = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *lanes), lanes, n_lanes);

  choice.has_range = TRUE;
  choice.range = (WeftRange){ MIN (range.begin, range.end), MAX (range.begin, range.end) };
  if ((choice.has_lane = n_lanes == 1))
    choice.lane = *lanes;
  self->choice = choice;
  g_array_unref (self->lanes);
  self->lanes = copy;
  g_signal_emit (self, changed_signal, 0);
}

static void
choose (WeftSelection *self, Choice choice, WeftRange range, const WeftLaneKey *lane)
{
  choose_lanes (self, choice, range, lane, lane != NULL);
}

WeftSelection *
weft_selection_new (void)
{
  return g_object_new (WEFT_TYPE_SELECTION, NULL);
}

void
weft_selection_clear (WeftSelection *self)
{
  self->choice = (Choice){ 0 };
  g_array_set_size (self->lanes, 0);
  g_signal_emit (self, changed_signal, 0);
}

void
weft_selection_select_range (WeftSelection *self, WeftRange range, const WeftLaneKey *lane)
{
  g_return_if_fail (WEFT_IS_SELECTION (self));

  choose (self, (Choice){ 0 }, range, lane);
}

void
weft_selection_select_lanes (WeftSelection *self, WeftRange range, const GArray *lanes)
{
  g_return_if_fail (WEFT_IS_SELECTION (self));
  g_return_if_fail (lanes != NULL);

  choose_lanes (self, (Choice){ 0 }, range, (const WeftLaneKey *) lanes->data, lanes->len);
}

void
weft_selection_select_interval (WeftSelection *self,
                                WeftRange range,
                                const WeftLaneKey *lane,
                                const WeftInterval *interval)
{
  g_return_if_fail (WEFT_IS_SELECTION (self));

  choose (self, (Choice){ .has_interval = TRUE, .interval = *interval }, range, lane);
}

void
weft_selection_select_event (WeftSelection *self, const WeftEventId *id, const WeftLaneKey *lane)
{
  g_return_if_fail (WEFT_IS_SELECTION (self));
  g_return_if_fail (id != NULL);

  choose (self, (Choice){ .has_event = TRUE, .anchor = *id, .cursor = *id },
          (WeftRange){ id->order, id->order }, lane);
}

void
weft_selection_select_rows (WeftSelection *self,
                            const WeftEventId *anchor,
                            const WeftEventId *cursor)
{
  g_return_if_fail (WEFT_IS_SELECTION (self));
  g_return_if_fail (anchor != NULL);
  g_return_if_fail (cursor != NULL);

  choose (self, (Choice){ .has_event = TRUE, .anchor = *anchor, .cursor = *cursor },
          (WeftRange){ anchor->order, cursor->order }, NULL);
}

gboolean
weft_selection_get_range (WeftSelection *self, WeftRange *range)
{
  g_return_val_if_fail (WEFT_IS_SELECTION (self), FALSE);

  if (range && self->choice.has_range)
    *range = self->choice.range;
  return self->choice.has_range;
}

const WeftLaneKey *
weft_selection_get_lane (WeftSelection *self)
{
  g_return_val_if_fail (WEFT_IS_SELECTION (self), NULL);

  return self->choice.has_lane ? &self->choice.lane : NULL;
}

const GArray *
weft_selection_get_lanes (WeftSelection *self)
{
  g_return_val_if_fail (WEFT_IS_SELECTION (self), NULL);

  return self->lanes;
}

const WeftInterval *
weft_selection_get_interval (WeftSelection *self)
{
  g_return_val_if_fail (WEFT_IS_SELECTION (self), NULL);

  return self->choice.has_interval ? &self->choice.interval : NULL;
}

const WeftEventId *
weft_selection_get_event (WeftSelection *self)
{
  g_return_val_if_fail (WEFT_IS_SELECTION (self), NULL);

  return self->choice.has_event ? &self->choice.cursor : NULL;
}

gboolean
weft_selection_get_rows (WeftSelection *self, WeftEventId *first, WeftEventId *last)
{
  g_return_val_if_fail (WEFT_IS_SELECTION (self), FALSE);

  int order = weft_event_id_compare (&self->choice.anchor, &self->choice.cursor);

  if (order == 0)
    return FALSE;
  *first = order < 0 ? self->choice.anchor : self->choice.cursor;
  *last = order < 0 ? self->choice.cursor : self->choice.anchor;
  return TRUE;
}
