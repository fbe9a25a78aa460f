/* The event list's actions and menus. It offers the window those named events.*. */
#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/filter/weft-filter-text.h"
#include "core/sql/weft-sql-text.h"
#include "ui/events/weft-event-list-private.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-describe.h"
#include "ui/widgets/weft-menu.h"
#include "ui/widgets/weft-view-actions.h"

#define MAX_COPIED_ROWS 100000
#define MAX_COPIED_BYTES (64 << 20)
#define COPY_BATCH 500
#define MAX_MENU_FIELDS 16

typedef struct
{
  WeftRowList *rows;
  GPtrArray *columns;
  WeftTimeStyle style;
  WeftEventId first;
  WeftEventId last;
  guint n_copied;
  gboolean cut_short;
} Copy;

static void
copy_free (gpointer data)
{
  Copy *copy = data;

  weft_row_list_unref (copy->rows);
  g_ptr_array_unref (copy->columns);
  g_free (copy);
}

/* As bytes: on X11, GTK 4.8 hangs for ever when a long string is pasted. */
static void
set_clipboard (GtkWidget *widget, const char *text)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));
  g_autoptr (GdkContentProvider) content =
      gdk_content_provider_new_for_bytes ("text/plain;charset=utf-8", bytes);

  gdk_clipboard_set_content (gtk_widget_get_clipboard (widget), content);
}

static gboolean
copy_row (Copy *copy,
          GString *text,
          const WeftRowPage *page,
          guint index,
          GCancellable *cancellable,
          GError **error)
{
  const WeftRow *row = weft_page_row (page, index);
  g_autoptr (WeftRowPage) whole = NULL;

  if (row->fields->is_abridged)
    {
      index = MIN (index, 1);
      page = whole = weft_row_list_fetch_whole (copy->rows, &row->id, -(gint64) index, index + 1,
                                                cancellable, error);
      if (page == NULL || page->rows->len <= index)
        return FALSE;
    }
  weft_event_columns_append_row (copy->columns, text, page, index, copy->style, "\t");
  g_string_append_c (text, '\n');
  copy->n_copied++;
  return TRUE;
}

static gpointer
copy_rows (gpointer input, GCancellable *cancellable, GError **error)
{
  Copy *copy = input;
  g_autoptr (GString) text = g_string_new (NULL);
  WeftEventId next = copy->first;

  for (gboolean more = TRUE; more;)
    {
      /* The row before is needed for the delta. */
      g_autoptr (WeftRowPage) page =
          weft_row_list_fetch (copy->rows, &next, -1, COPY_BATCH, cancellable, error);

      if (page == NULL)
        return NULL;
      more = !page->at_end && page->rows->len > 1;
      for (guint i = 0; i < page->rows->len; i++)
        {
          const WeftEventId *id = &weft_page_row (page, i)->id;

          if (weft_event_id_compare (id, &next) < 0)
            continue;
          if (weft_event_id_compare (id, &copy->last) > 0
              || (copy->cut_short =
                      copy->n_copied == MAX_COPIED_ROWS || text->len > MAX_COPIED_BYTES))
            return g_strdup (text->str);

          if (!copy_row (copy, text, page, i, cancellable, error))
            return NULL;
          next = *id;
          next.bit++;
        }
    }
  return g_strdup (text->str);
}

static void
on_copied (gpointer owner, gpointer input, gpointer text, const GError *error)
{
  WeftEventList *self = owner;
  const Copy *copy = input;
  guint n = copy->n_copied;

  if (text == NULL || n == 0)
    {
      weft_session_say (self->session, "%s", _ ("There are no events in the selection"));
      return;
    }

  set_clipboard (GTK_WIDGET (self), text);
  if (copy->cut_short)
    weft_session_say (self->session,
                      _ ("Copied the first %'u rows. Export the selection to get them all."), n);
  else
    weft_session_say (self->session, ngettext ("Copied %'u row", "Copied %'u rows", n), n);
}

static gboolean
get_selected_rows (WeftSelection *selection, WeftEventId *first, WeftEventId *last)
{
  WeftRange range;

  if (weft_selection_get_rows (selection, first, last))
    return TRUE;
  if (!weft_selection_get_range (selection, &range))
    return FALSE;

  if (weft_selection_get_event (selection) != NULL)
    *first = *last = *weft_selection_get_event (selection);
  else
    {
      *first = weft_event_id_at (range.begin);
      *last = (WeftEventId){ range.end, G_MAXUINT32 };
    }
  return TRUE;
}

static void
copy_selection (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftEventList *self = data;
  Copy copy = { .style = weft_session_get_time_style (self->session) };

  if (!get_selected_rows (self->selection, &copy.first, &copy.last))
    return;

  copy.rows = weft_row_list_ref (weft_matches_get_rows (weft_session_get_filter (self->session)));
  copy.columns = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_event_column_free);
  for (guint i = 0; i < self->columns->len; i++)
    g_ptr_array_add (copy.columns, weft_event_column_copy (weft_event_list_column (self, i)));
  weft_job_start (self->copy_job, g_memdup2 (&copy, sizeof copy));
}

static void
copy_text (GSimpleAction *action, GVariant *text, gpointer data)
{
  set_clipboard (data, g_variant_get_string (text, NULL));
}

static void
select_all (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftEventList *self = data;

  self->selecting = TRUE;
  self->cursor_on_line = FALSE;
  weft_selection_select_range (self->selection, weft_session_get_trace (self->session)->range,
                               NULL);
  self->selecting = FALSE;
}

/* Zooms so that the selection, or a single event's neighbours, fill the timeline. */
static void
show_on_timeline (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftEventList *self = data;
  const GArray *lines = self->window->lines;
  int cursor = weft_event_list_get_cursor (self);
  WeftRange range;

  if (!weft_selection_get_range (self->selection, &range))
    return;

  if (range.begin == range.end && cursor >= 0)
    {
      int reach = (int) self->window->n_visible;
      gint64 span = weft_lines_get (lines, MIN (cursor + reach, (int) lines->len - 1))->id.order
                    - weft_lines_get (lines, MAX (cursor - reach, 0))->id.order;

      range = (WeftRange){ weft_time_clamp (range.begin - span / 2),
                           weft_time_clamp ((__int128) range.end + span / 2) };
    }
  weft_viewport_frame (weft_session_get_viewport (self->session), range);
}

static void
narrow (GSimpleAction *action, GVariant *clause, gpointer data)
{
  weft_narrow_filter (WEFT_EVENT_LIST (data)->session, g_variant_get_string (clause, NULL),
                      g_str_equal (g_action_get_name (G_ACTION (action)), "keep-only"));
}

static void
change_field_column (GSimpleAction *action, GVariant *path, gpointer data)
{
  weft_set_field_column (WEFT_EVENT_LIST (data)->session, g_variant_get_string (path, NULL),
                         g_str_equal (g_action_get_name (G_ACTION (action)), "add-column"));
}

static void
on_column_toggled (GSimpleAction *action, GVariant *shown, WeftEventList *self)
{
  weft_event_list_toggle_column (self,
                                 GPOINTER_TO_INT (g_object_get_data (G_OBJECT (action), "kind")));
  g_simple_action_set_state (action, shown);
}

static void
change_time_style (GSimpleAction *action, GVariant *style, gpointer data)
{
  weft_session_set_time_style (WEFT_EVENT_LIST (data)->session, g_variant_get_int32 (style));
}

static void
append_column_items (WeftEventList *self, GMenu *menu)
{
  static const char *const styles[] = {
    [WEFT_TIME_ELAPSED] = N_ ("_Elapsed Time"),
    [WEFT_TIME_LOCAL] = N_ ("_Local Time"),
    [WEFT_TIME_UTC] = N_ ("_UTC"),
    [WEFT_TIME_RAW] = N_ ("_Raw Seconds"),
  };
  GMenu *built_in = weft_menu_append_group (menu, NULL);
  GMenu *fields = weft_menu_append_group (menu, NULL);
  GMenu *times = weft_menu_append_group (menu, NULL);

  for (WeftColumnKind kind = 0; kind < WEFT_N_COLUMN_KINDS; kind++)
    if (kind != WEFT_COLUMN_FIELD)
      {
        g_autoptr (WeftEventColumn) column = weft_event_column_new (kind);
        g_autofree char *title = weft_event_column_dup_title (column);
        g_autofree char *action = g_strconcat ("events.column-", column->name, NULL);

        g_menu_append (built_in, title, action);
      }
  for (guint i = 0; i < self->columns->len; i++)
    if (weft_event_list_column (self, i)->kind == WEFT_COLUMN_FIELD)
      {
        const char *path = weft_event_list_column (self, i)->name;
        g_autofree char *label = g_strdup_printf (_ ("Remove “%s”"), path);

        weft_menu_append_literal (fields, label, "events.remove-column", path);
      }
  for (guint i = 0; i < G_N_ELEMENTS (styles); i++)
    {
      g_autofree char *action = g_strdup_printf ("events.time-style(%u)", i);

      g_menu_append (times, _ (styles[i]), action);
    }
}

void
weft_event_list_popup_header_menu (WeftEventList *self, double x, double y)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  append_column_items (self, menu);
  weft_menu_popup (self->menu, menu, x, y);
}

typedef struct
{
  GMenu *keep;
  GMenu *exclude;
  GMenu *groups;
  GMenu *columns;
  WeftSession *session;
  const WeftRow *row;
} ValueMenus;

static void
append_clause (const ValueMenus *menus, const char *clause)
{
  if (clause == NULL)
    return;
  weft_menu_append_literal (menus->keep, clause, "events.keep-only", clause);
  weft_menu_append_literal (menus->exclude, clause, "events.exclude", clause);
}

static char *
spell_grouping (const ValueMenus *menus, const WeftEventColumn *column)
{
  switch (column->kind)
    {
    case WEFT_COLUMN_TIME:
    case WEFT_COLUMN_DELTA:
    case WEFT_COLUMN_FIELDS:
      return NULL;
    case WEFT_COLUMN_THREAD:
      return weft_sql_spell_count ("tid, comm");
    case WEFT_COLUMN_FIELD:
      return weft_sql_spell_grouping (weft_session_get_index (menus->session), menus->row->class,
                                      column->path);
    default:
      return weft_sql_spell_count (column->name);
    }
}

static void
append_grouping (const ValueMenus *menus,
                 GMenu *menu,
                 const char *label,
                 const WeftEventColumn *column)
{
  g_autofree char *statement = spell_grouping (menus, column);
  g_autofree char *title = weft_event_column_dup_title (column);

  if (statement != NULL)
    weft_menu_append_literal (menu, label != NULL ? label : title, "query.run", statement);
}

static void
append_members (const ValueMenus *menus, const WeftFields *fields, const WeftValue *scope)
{
  const WeftValue *member = weft_value_first_child (scope);

  for (guint i = 0; i < MIN (scope->n_children, MAX_MENU_FIELDS); i++)
    {
      g_autofree char *path = weft_field_path_of (fields, member);
      g_autoptr (WeftEventColumn) column = weft_event_column_new_for_field (path);
      g_autofree char *clause = member->span <= MAX_MENU_FIELDS && !fields->is_abridged
                                    ? weft_filter_clause_for_value (fields, member)
                                    : NULL;

      append_clause (menus, clause);
      if (column != NULL)
        {
          weft_menu_append_literal (menus->columns, path, "events.add-column", path);
          append_grouping (menus, menus->groups, NULL, column);
        }
      member = weft_value_next_sibling (member);
    }
}

static void
append_value_items (WeftSession *session,
                    GMenu *menu,
                    const WeftRow *row,
                    const WeftEventColumn *pointed)
{
  static const WeftColumnKind kinds[] = { WEFT_COLUMN_EVENT, WEFT_COLUMN_THREAD, WEFT_COLUMN_CPU };
  g_autofree char *clause = pointed != NULL ? weft_event_column_dup_clause (pointed, row) : NULL;
  GMenu *shortcuts = weft_menu_append_group (menu, NULL);
  GMenu *section = weft_menu_append_group (menu, NULL);
  ValueMenus menus = { .session = session, .row = row };

  if (clause != NULL)
    {
      g_autofree char *keep = g_strdup_printf (_ ("Keep Only %s"), clause);
      g_autofree char *exclude = g_strdup_printf (_ ("Exclude %s"), clause);

      weft_menu_append_literal (shortcuts, keep, "events.keep-only", clause);
      weft_menu_append_literal (shortcuts, exclude, "events.exclude", clause);
    }
  if (pointed != NULL)
    append_grouping (&menus, shortcuts, _ ("Group by This Field"), pointed);

  menus.keep = weft_menu_append_group (section, _ ("_Keep Only"));
  menus.exclude = weft_menu_append_group (section, _ ("E_xclude"));
  menus.groups = weft_menu_append_group (section, _ ("_Group By"));
  menus.columns = weft_menu_append_group (section, _ ("Add _Field as Column"));
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_autoptr (WeftEventColumn) column = weft_event_column_new (kinds[i]);
      g_autofree char *built_in = weft_event_column_dup_clause (column, row);

      append_clause (&menus, built_in);
      append_grouping (&menus, menus.groups, NULL, column);
    }
  append_members (&menus, row->fields, row->fields->payload);
  append_members (&menus, row->fields, row->fields->context);
  if (g_menu_model_get_n_items (G_MENU_MODEL (menus.columns)) == 0)
    g_menu_remove (section, 3);
}

static void
append_lane_item (GMenu *menu, const WeftRow *row)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (_ ("Make a _Lane…"), NULL);
  g_autofree char *name = weft_text_valid (row->class->name, -1);

  g_menu_item_set_action_and_target (item, "user-lanes.add", "(ss)", name, "");
  g_menu_append_item (menu, item);
}

/* `x` is negative if the keyboard asked for the menu. */
void
weft_event_list_popup_row_menu (WeftEventList *self, int index, double x, double y)
{
  const WeftLine *line = weft_lines_get (self->window->lines, index);
  int pointed = x >= 0 ? weft_event_list_column_at (self, x) : -1;
  const WeftEventColumn *column = pointed >= 0 ? weft_event_list_column (self, pointed) : NULL;
  g_autoptr (GMenu) menu = g_menu_new ();
  GMenu *section;

  if (line->kind == WEFT_LINE_EVENT)
    append_value_items (self->session, menu, weft_page_row (self->window->page, line->rows_before),
                        column);

  section = weft_menu_append_group (menu, NULL);
  if (line->kind == WEFT_LINE_EVENT && column != NULL
      && !weft_page_row (self->window->page, line->rows_before)->fields->is_abridged)
    {
      g_autofree char *cell =
          weft_event_column_format (column, self->window->page, line->rows_before,
                                    weft_session_get_time_style (self->session));

      weft_menu_append_literal (section, _ ("Copy Cell"), "events.copy-text", cell);
    }
  g_menu_append (section, _ ("_Copy Rows"), "events.copy");
  g_menu_append (section, _ ("_Export…"), "export.open");

  section = weft_menu_append_group (menu, NULL);
  g_menu_append (section, _ ("_Zoom to Here"), "events.show-on-timeline");
  g_menu_append (section, _ ("Add _Bookmark"), "bookmarks.add");
  if (line->kind == WEFT_LINE_EVENT)
    append_lane_item (section, weft_page_row (self->window->page, line->rows_before));
  append_column_items (self, weft_menu_append_group (section, _ ("C_olumns")));
  weft_menu_popup (self->menu, menu, x >= 0 ? x : 4 * WEFT_CELL_PADDING, y);
}

static void
sync_time_style (GSimpleAction *action, GParamSpec *pspec, WeftSession *session)
{
  g_simple_action_set_state (action, g_variant_new_int32 (weft_session_get_time_style (session)));
}

void
weft_event_list_init_actions (WeftEventList *self)
{
  static const WeftJobFuncs copy = { copy_rows, on_copied, copy_free, g_free };
  static const WeftViewKey keys[] = { { "<Control>c", "events.copy" }, { NULL } };
  static const GActionEntry entries[] = {
    { "copy", copy_selection },
    { "copy-text", copy_text, "s" },
    { "select-all", select_all },
    { "show-on-timeline", show_on_timeline },
    { "keep-only", narrow, "s" },
    { "exclude", narrow, "s" },
    { "add-column", change_field_column, "s" },
    { "remove-column", change_field_column, "s" },
    { "time-style", NULL, "i", "0", change_time_style },
  };
  GActionMap *actions = weft_view_actions_install (GTK_WIDGET (self), "events", entries,
                                                   G_N_ELEMENTS (entries), keys);
  GAction *time_style = g_action_map_lookup_action (actions, "time-style");

  self->actions = actions;
  for (WeftColumnKind kind = 0; kind < WEFT_N_COLUMN_KINDS; kind++)
    if (kind != WEFT_COLUMN_FIELD)
      {
        g_autoptr (WeftEventColumn) column = weft_event_column_new (kind);
        g_autofree char *name = g_strconcat ("column-", column->name, NULL);
        g_autoptr (GSimpleAction) action = g_simple_action_new_stateful (
            name, NULL, g_variant_new_boolean (weft_event_list_find_column (self, kind) >= 0));

        g_object_set_data (G_OBJECT (action), "kind", GINT_TO_POINTER (kind));
        g_signal_connect (action, "change-state", G_CALLBACK (on_column_toggled), self);
        g_action_map_add_action (actions, G_ACTION (action));
      }
  weft_watch (self->session, "notify::time-style", sync_time_style, time_style);
  sync_time_style (G_SIMPLE_ACTION (time_style), NULL, self->session);

  self->copy_job = weft_job_new (&copy, self);
  self->menu = gtk_popover_menu_new_from_model (NULL);
  gtk_widget_set_parent (self->menu, GTK_WIDGET (self));
}
