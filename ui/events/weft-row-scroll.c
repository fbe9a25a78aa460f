#include "ui/events/weft-row-scroll.h"

#include <math.h>

/* The bar's length while it measures time. */
#define TIME_STEPS 1000000.0
#define TIME_PAGE (TIME_STEPS / 100)

double
weft_row_scroll_get_upper (const WeftRowScroll *self)
{
  return self->counted ? (double) self->n_rows : TIME_STEPS + TIME_PAGE;
}

double
weft_row_scroll_get_page_size (const WeftRowScroll *self)
{
  return self->counted ? (double) MIN (self->visible_rows, self->n_rows) : TIME_PAGE;
}

static double
last_value (const WeftRowScroll *self)
{
  return weft_row_scroll_get_upper (self) - weft_row_scroll_get_page_size (self);
}

double
weft_row_scroll_place_to_value (const WeftRowScroll *self, WeftRowPlace place)
{
  gint64 span = MAX (self->range.end - self->range.begin, 1);
  double last = last_value (self);

  if (place.kind == WEFT_ROW_PLACE_END)
    return last;
  if (place.kind == WEFT_ROW_PLACE_ROW && (self->counted || place.row == 0))
    return MIN ((double) place.row, last);
  return CLAMP ((double) (place.time - self->range.begin) / (double) span, 0, 1) * last;
}

WeftRowPlace
weft_row_scroll_value_to_place (const WeftRowScroll *self, double value)
{
  gint64 span = self->range.end - self->range.begin;
  WeftRowPlace place = { WEFT_ROW_PLACE_ROW, 0, self->range.begin };

  if (value <= 0)
    return place;

  if (value >= last_value (self))
    place.kind = WEFT_ROW_PLACE_END;
  else if (self->counted)
    place.row = (guint64) llround (value);
  else
    {
      place.kind = WEFT_ROW_PLACE_TIME;
      place.time += (gint64) ((__int128) span * llround (value) / (gint64) TIME_STEPS);
    }
  return place;
}

gint64
weft_row_scroll_take_rows (WeftRowScroll *self, double rows)
{
  double whole;

  if (rows * self->leftover < 0)
    self->leftover = 0;
  self->leftover = modf (self->leftover + rows, &whole);
  return (gint64) whole;
}
