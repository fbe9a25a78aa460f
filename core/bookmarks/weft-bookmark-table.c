#include "core/bookmarks/weft-bookmark-table.h"

gboolean
weft_bookmark_table_write (const WeftBookmark *bookmarks,
                           guint n_bookmarks,
                           WeftOutput *output,
                           WeftTableStyle style,
                           GError **error)
{
  g_return_val_if_fail (output != NULL, FALSE);

  static const WeftColumn columns[] = { { "name" },   { "note" },  { "start_ns" },
                                        { "end_ns" }, { "cpu" },   { "tid" },
                                        { "color" },  { "event" }, { NULL } };
  g_autoptr (WeftTable) table = weft_table_new (output, columns, style);

  for (guint i = 0; i < n_bookmarks; i++)
    {
      weft_table_add_text (table, bookmarks[i].name);
      weft_table_add_text (table, bookmarks[i].note);
      weft_table_add_time (table, bookmarks[i].range.begin);
      weft_table_add_time (table, bookmarks[i].range.end);
      weft_table_add_id (table, bookmarks[i].cpu, FALSE);
      weft_table_add_id (table, bookmarks[i].tid, FALSE);
      weft_table_add_text (table, bookmarks[i].color);
      weft_table_add_text (table, bookmarks[i].event);
    }
  return weft_table_finish (table, error);
}
