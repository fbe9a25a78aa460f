#include "ui/session/weft-commands.h"

#include "core/filter/weft-filter-text.h"

void
weft_narrow_filter (WeftSession *session, const char *clause, gboolean keep)
{
  g_return_if_fail (WEFT_IS_SESSION (session));

  WeftMatches *filter = weft_session_get_filter (session);
  const char *before = weft_matches_get_text (filter);
  g_autofree char *text =
      keep ? weft_filter_keep_only (before, clause) : weft_filter_exclude (before, clause);
  g_autoptr (GError) error = NULL;

  if (!weft_matches_set_text (filter, text, NULL, &error))
    weft_session_say (session, "%s", error->message);
}

void
weft_set_field_column (WeftSession *session, const char *path, gboolean shown)
{
  g_return_if_fail (WEFT_IS_SESSION (session));

  GtkStringList *paths = weft_session_get_field_columns (session);
  const char *other;
  guint i = 0;

  while ((other = gtk_string_list_get_string (paths, i)) != NULL && !g_str_equal (other, path))
    i++;
  if (shown && other == NULL)
    gtk_string_list_append (paths, path);
  else if (!shown && other != NULL)
    gtk_string_list_remove (paths, i);
}

void
weft_choose_row (WeftSession *session, const WeftRow *row)
{
  g_return_if_fail (WEFT_IS_SESSION (session));
  g_return_if_fail (row != NULL);

  guint machine = row->stream->source->machine;
  WeftLaneKey thread = { WEFT_LANE_THREAD, machine, row->runner.tid, row->id.order };
  WeftLaneKey cpu = { WEFT_LANE_CPU, machine, row->cpu, 0 };
  const WeftLaneKey *lane = NULL;
  WeftEventId id = row->id;

  /* Idle threads have no lane. */
  if (row->runner.known && row->runner.tid != 0)
    lane = &thread;
  else if (row->cpu >= 0)
    lane = &cpu;
  weft_selection_select_event (weft_session_get_selection (session), &id, lane);
  weft_viewport_reveal (weft_session_get_viewport (session), id.order);
}

void
weft_choose_range (WeftSession *session, WeftRange range, const WeftLaneKey *lane)
{
  g_return_if_fail (WEFT_IS_SESSION (session));

  weft_selection_select_range (weft_session_get_selection (session), range, lane);
  weft_viewport_frame (weft_session_get_viewport (session), range);
}
