#include "ui/events/weft-row-scroll.h"

static void
test_rows_beyond_32_bits (void)
{
  WeftRowScroll scroll = { TRUE, G_GUINT64_CONSTANT (9000000000000), 40, { 0, 1000 } };
  const guint64 rows[] = { 1, G_MAXINT32, G_MAXUINT32, (guint64) G_MAXUINT32 + 1,
                           scroll.n_rows - 41 };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    {
      double value =
          weft_row_scroll_place_to_value (&scroll, (WeftRowPlace){ WEFT_ROW_PLACE_ROW, rows[i] });
      WeftRowPlace place = weft_row_scroll_value_to_place (&scroll, value);

      g_assert_cmpint (place.kind, ==, WEFT_ROW_PLACE_ROW);
      g_assert_cmpuint (place.row, ==, rows[i]);
    }
  g_assert_cmpuint (
      weft_row_scroll_value_to_place (&scroll, weft_row_scroll_get_upper (&scroll) * 0.75).row, ==,
      scroll.n_rows / 4 * 3);
  g_assert_cmpint (weft_row_scroll_value_to_place (&scroll, (double) scroll.n_rows - 40).kind, ==,
                   WEFT_ROW_PLACE_END);
}

static void
test_time_until_counted (void)
{
  WeftTime begin = G_GINT64_CONSTANT (1798176113000000001);
  WeftRowScroll scroll = { FALSE, 12, 40, { begin, begin + 3600 * WEFT_NS_PER_SECOND } };
  double last = weft_row_scroll_place_to_value (&scroll, (WeftRowPlace){ WEFT_ROW_PLACE_END });
  WeftRowPlace place = weft_row_scroll_value_to_place (&scroll, last / 4);

  g_assert_cmpfloat (last + weft_row_scroll_get_page_size (&scroll), ==,
                     weft_row_scroll_get_upper (&scroll));
  g_assert_cmpint (place.kind, ==, WEFT_ROW_PLACE_TIME);
  g_assert_cmpint (place.time, ==, begin + 900 * WEFT_NS_PER_SECOND);

  /* A row's number may be known before the length of the list is. */
  place.kind = WEFT_ROW_PLACE_ROW;
  place.row = 7;
  g_assert_cmpfloat (weft_row_scroll_place_to_value (&scroll, place), ==, last / 4);
}

static void
test_short_lists (void)
{
  for (guint64 n_rows = 0; n_rows <= 40; n_rows += 20)
    {
      WeftRowScroll scroll = { TRUE, n_rows, 40, { 5, 5 } };

      g_assert_cmpfloat (weft_row_scroll_get_page_size (&scroll), ==,
                         weft_row_scroll_get_upper (&scroll));
      g_assert_cmpfloat (
          weft_row_scroll_place_to_value (&scroll, (WeftRowPlace){ WEFT_ROW_PLACE_TIME, 0, 5 }), ==,
          0);
    }
}

static void
test_smooth_scrolling (void)
{
  WeftRowScroll scroll = { 0 };

  g_assert_cmpint (weft_row_scroll_take_rows (&scroll, 0.75), ==, 0);
  g_assert_cmpint (weft_row_scroll_take_rows (&scroll, 0.75), ==, 1);
  /* Turning round forgets the half row that was left. */
  g_assert_cmpint (weft_row_scroll_take_rows (&scroll, -1), ==, -1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/row-scroll/rows-beyond-32-bits", test_rows_beyond_32_bits);
  g_test_add_func ("/row-scroll/time-until-counted", test_time_until_counted);
  g_test_add_func ("/row-scroll/short-lists", test_short_lists);
  g_test_add_func ("/row-scroll/smooth-scrolling", test_smooth_scrolling);
  return g_test_run ();
}
