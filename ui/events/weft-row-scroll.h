/* The arithmetic between the event list and its scrollbar. The bar counts rows and not pixels, so
 * that it is exact for any list; until the rows are counted it measures time. */
#pragma once

#include "core/base/weft-time.h"

typedef struct
{
  gboolean counted;
  guint64 n_rows;
  guint visible_rows;
  WeftRange range; /* of the trace */
  double leftover; /* the part of a row that smooth scrolling has not used yet */
} WeftRowScroll;

typedef enum
{
  WEFT_ROW_PLACE_ROW,
  WEFT_ROW_PLACE_TIME,
  WEFT_ROW_PLACE_END,
} WeftRowPlaceKind;

/* What is at the top of the list. */
typedef struct
{
  WeftRowPlaceKind kind;
  guint64 row;
  WeftTime time;
} WeftRowPlace;

double weft_row_scroll_get_upper (const WeftRowScroll *self);
double weft_row_scroll_get_page_size (const WeftRowScroll *self);
double weft_row_scroll_place_to_value (const WeftRowScroll *self, WeftRowPlace place);
WeftRowPlace weft_row_scroll_value_to_place (const WeftRowScroll *self, double value);
/* The whole rows that a wheel or touchpad has moved, once `rows` is added. */
gint64 weft_row_scroll_take_rows (WeftRowScroll *self, double rows);
