#include "ui/events/weft-event-lines.h"

#include <glib/gi18n.h>

#include "core/base/weft-bisect.h"
#include "core/base/weft-text.h"
#include "ui/session/weft-describe.h"

static void
line_clear (gpointer data)
{
  WeftLine *line = data;

  g_free (line->text);
  g_free (line->color);
}

static GArray *
lines_new (void)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (WeftLine));

  g_array_set_clear_func (lines, line_clear);
  return lines;
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return weft_event_id_compare (&((const WeftLine *) a)->id, &((const WeftLine *) b)->id);
}

static void
add_losses (GArray *markers, WeftDiagnostics *diagnostics)
{
  g_autoptr (GArray) list = weft_diagnostics_list (diagnostics);

  for (guint i = 0; i < list->len; i++)
    {
      const WeftDiagnostic *loss = &g_array_index (list, WeftDiagnostic, i);
      WeftLine line = { WEFT_LINE_LOSS, weft_event_id_at (loss->range.begin), 0, loss->range };

      if (!weft_diagnostic_kind_is_gap (loss->kind) || loss->range.begin == WEFT_TIME_NONE)
        continue;
      line.text = weft_describe_diagnostic (loss);
      g_array_append_val (markers, line);
    }
}

static void
add_bookmark (GArray *markers, const WeftBookmark *bookmark)
{
  g_autofree char *first_line = g_strndup (bookmark->note, strcspn (bookmark->note, "\n"));
  g_autofree char *text = g_strconcat (weft_describe_bookmark (bookmark),
                                       *first_line != '\0' ? " — " : "", first_line, NULL);
  WeftLine line = { WEFT_LINE_BOOKMARK,
                    weft_event_id_at (bookmark->range.begin),
                    0,
                    bookmark->range,
                    weft_text_line (text, -1),
                    g_strdup (bookmark->color) };

  g_array_append_val (markers, line);
}

GArray *
weft_lines_new_markers (WeftDiagnostics *diagnostics, const WeftBookmarkList *bookmarks)
{
  GArray *markers = lines_new ();

  if (diagnostics != NULL)
    add_losses (markers, diagnostics);
  for (guint i = 0; bookmarks != NULL && i < bookmarks->length; i++)
    add_bookmark (markers, &bookmarks->items[i]);
  g_array_sort (markers, compare_lines);
  return markers;
}

/* Adds the markers from `*next` up to `limit`, which come after `rows_before` rows. */
static void
add_markers (GArray *lines, const GArray *markers, guint *next, WeftTime limit, guint rows_before)
{
  guint n_losses = 0;
  guint loss_line = 0;

  for (; *next < markers->len && weft_lines_get (markers, *next)->id.order <= limit; ++*next)
    {
      WeftLine line = *weft_lines_get (markers, *next);

      if (line.kind == WEFT_LINE_LOSS && n_losses++ > 0)
        {
          WeftLine *first = &g_array_index (lines, WeftLine, loss_line);

          first->range = weft_range_union (first->range, line.range);
          continue;
        }
      if (line.kind == WEFT_LINE_LOSS)
        loss_line = lines->len;
      line.rows_before = rows_before;
      line.text = g_strdup (line.text);
      line.color = g_strdup (line.color);
      g_array_append_val (lines, line);
    }

  if (n_losses > 1)
    {
      WeftLine *first = &g_array_index (lines, WeftLine, loss_line);

      g_free (first->text);
      first->text = g_strdup_printf (ngettext ("Events are missing in %'u place",
                                               "Events are missing in %'u places", n_losses),
                                     n_losses);
    }
}

GArray *
weft_lines_new_for_page (const WeftRowPage *page, const GArray *markers)
{
  GArray *lines = lines_new ();
  guint next = 0;

  if (page->rows->len == 0)
    return lines;

  if (!page->at_start)
    {
      WeftEventId after_first = weft_event_id_at (weft_page_row (page, 0)->id.order + 1);

      next = weft_lines_find (markers, &after_first);
    }
  for (guint i = 0; i < page->rows->len; i++)
    {
      WeftEventId id = weft_page_row (page, i)->id;
      WeftLine line = { WEFT_LINE_EVENT, id, i, { id.order, id.order } };

      add_markers (lines, markers, &next, id.order, i);
      g_array_append_val (lines, line);
    }
  if (page->at_end)
    add_markers (lines, markers, &next, WEFT_TIME_MAX, page->rows->len);
  return lines;
}

guint
weft_lines_find (const GArray *lines, const WeftEventId *id)
{
  return WEFT_BISECT (lines->len, i,
                      weft_event_id_compare (&weft_lines_get (lines, i)->id, id) < 0);
}
