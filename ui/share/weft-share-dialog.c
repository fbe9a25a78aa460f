#include "ui/share/weft-share-dialog.h"

#include <glib/gi18n.h>

#include "core/base/weft-extension.h"
#include "core/base/weft-text.h"
#include "core/bookmarks/weft-bookmark-table.h"
#include "core/share/weft-cut.h"
#include "core/share/weft-html-report.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-file-chooser.h"
#include "ui/widgets/weft-view-actions.h"

#define PROGRESS_INTERVAL_MS 100

/* In the order of the template's lists. */
typedef enum
{
  ARCHIVE,
  FOLDER,
  REPORT,
  BOOKMARKS,
} Content;

enum
{
  WHOLE_TRACE,
  VISIBLE_RANGE,
  SELECTION,
};

static const struct
{
  const char *ending;
  const char *hint;
} contents[] = {
  [ARCHIVE] = { "-cut.tar.gz", N_ ("A CTF trace with your bookmarks, lanes and symbols") },
  [FOLDER] = { "-cut", N_ ("A CTF trace with your bookmarks, lanes and symbols") },
  [REPORT] = { ".html", N_ ("One page with the summary, the findings and your bookmarks") },
  [BOOKMARKS] = { "-bookmarks.csv", N_ ("A table in CSV, JSON Lines or a spreadsheet") },
};

/* Counted, as the dialog watches its progress. */
typedef struct
{
  Content content;
  char *path;
  WeftIndex *index;
  WeftCutOptions options;
  WeftProgress progress;
  WeftCutResult result;
} Parcel;

struct _WeftShareDialog
{
  AdwWindow parent_instance;
  WeftSession *session;
  Parcel *parcel; /* while it is written */
  WeftJob *job;
  guint progress_source;

  GtkWidget *save_button;
  GtkLabel *trouble;
  GtkWidget *form;
  AdwComboRow *content;
  AdwComboRow *range;
  GtkStringList *ranges;
  AdwActionRow *filter_row;
  GtkSwitch *filters;
  GtkProgressBar *progress;
};

G_DEFINE_FINAL_TYPE (WeftShareDialog, weft_share_dialog, ADW_TYPE_WINDOW)

static void
clear_parcel (gpointer data)
{
  Parcel *parcel = data;

  g_free (parcel->path);
  weft_index_unref (parcel->index);
  g_clear_pointer (&parcel->options.filter, weft_filter_unref);
  weft_bookmark_list_unref ((WeftBookmarkList *) parcel->options.bookmarks);
}

static void
release_parcel (gpointer parcel)
{
  g_rc_box_release_full (parcel, clear_parcel);
}

static gboolean
write_bookmarks (const Parcel *parcel, WeftOutput *output, GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (parcel->index);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (WeftBookmark));
  const WeftBookmarkList *list = parcel->options.bookmarks;
  WeftTableStyle style = { .format = weft_table_format_for_path (parcel->path),
                           .base = weft_trace_time_base (trace) };

  for (guint i = 0; i < list->length; i++)
    if (weft_range_overlaps (list->items[i].range, parcel->options.range))
      g_array_append_val (rows, list->items[i]);
  return (style.format != WEFT_TABLE_TEXT || weft_extension_check (parcel->path, error))
         && weft_bookmark_table_write ((const WeftBookmark *) rows->data, rows->len, output, style,
                                       error);
}

static gpointer
write_parcel (gpointer data, GCancellable *cancellable, GError **error)
{
  Parcel *parcel = data;
  g_autoptr (WeftOutput) output = NULL;

  parcel->progress.cancellable = cancellable;
  if (parcel->content == ARCHIVE || parcel->content == FOLDER)
    {
      if (!weft_cut_needs_index (parcel->index, &parcel->options)
          || weft_index_build (parcel->index, &parcel->progress, error))
        weft_cut_write (parcel->index, &parcel->options, parcel->path, &parcel->result,
                        &parcel->progress, error);
    }
  else if ((output = weft_output_open (parcel->path, error)) != NULL
           && (parcel->content == BOOKMARKS
                   ? write_bookmarks (parcel, output, error)
                   : weft_html_report_write (parcel->index, parcel->options.bookmarks,
                                             parcel->options.range, output, &parcel->progress,
                                             error)))
    weft_output_finish (output, error);
  return NULL;
}

static gboolean
update_progress (gpointer data)
{
  WeftShareDialog *self = data;

  gtk_progress_bar_set_fraction (self->progress, weft_progress_get (&self->parcel->progress));
  return G_SOURCE_CONTINUE;
}

/* Takes `parcel`, which is NULL once the work is over. */
static void
set_parcel (WeftShareDialog *self, Parcel *parcel)
{
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_pointer (&self->parcel, release_parcel);
  if ((self->parcel = parcel) != NULL)
    self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, update_progress, self);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), parcel != NULL);
  gtk_widget_set_sensitive (self->form, parcel == NULL);
  gtk_widget_set_sensitive (self->save_button, parcel == NULL);
}

static void
on_written (gpointer owner, gpointer data, gpointer nothing, const GError *error)
{
  WeftShareDialog *self = owner;
  const Parcel *parcel = data;
  g_autofree char *name = g_filename_display_basename (parcel->path);
  g_autofree char *count = weft_describe_count (parcel->result.n_events);
  g_autofree char *trouble = error != NULL ? weft_text_safe (error->message, -1) : NULL;

  set_parcel (self, NULL);
  if (trouble != NULL)
    {
      gtk_label_set_text (self->trouble, trouble);
      gtk_widget_show (GTK_WIDGET (self->trouble));
      return;
    }

  if (parcel->result.lacks_states)
    weft_session_say (self->session, _ ("Saved “%s”. The filter leaves it no thread states."),
                      name);
  else if (parcel->result.n_events > 0)
    weft_session_say (self->session,
                      ngettext ("Saved %s event in “%s”", "Saved %s events in “%s”",
                                weft_plural (parcel->result.n_events)),
                      count, name);
  else
    weft_session_say (self->session, _ ("Saved “%s”"), name);
  gtk_window_destroy (GTK_WINDOW (self));
}

static WeftRange
get_range (WeftShareDialog *self)
{
  WeftRange range = WEFT_RANGE_ALL;

  if (adw_combo_row_get_selected (self->range) == VISIBLE_RANGE)
    range = weft_viewport_get_target (weft_session_get_viewport (self->session));
  else if (adw_combo_row_get_selected (self->range) == SELECTION)
    weft_selection_get_range (weft_session_get_selection (self->session), &range);
  return range;
}

static void
on_path_chosen (gpointer owner, const char *path)
{
  WeftShareDialog *self = owner;
  WeftFilter *filter =
      weft_row_list_get_filter (weft_matches_get_rows (weft_session_get_filter (self->session)));
  Content content = adw_combo_row_get_selected (self->content);
  g_autofree char *target = g_strconcat (
      path, content == ARCHIVE && !weft_cut_is_archive (path) ? ".tar.gz" : NULL, NULL);
  Parcel *parcel;

  /* The chooser has asked about the name without its ending. */
  if (!g_str_equal (target, path) && g_file_test (target, G_FILE_TEST_EXISTS))
    {
      g_autofree char *name = g_filename_display_basename (target);
      g_autofree char *text = g_strdup_printf (_ ("“%s” exists already."), name);

      g_object_set (self->trouble, "label", text, "visible", TRUE, NULL);
      return;
    }

  parcel = g_rc_box_new0 (Parcel);
  parcel->content = content;
  parcel->path = g_steal_pointer (&target);
  parcel->index = weft_index_ref (weft_session_get_index (self->session));
  parcel->options = (WeftCutOptions){
    get_range (self),
    filter != NULL && gtk_switch_get_active (self->filters) ? weft_filter_ref (filter) : NULL,
    weft_bookmark_list_ref (
        weft_bookmark_model_get_list (weft_session_get_bookmarks (self->session))),
  };
  gtk_widget_hide (GTK_WIDGET (self->trouble));
  set_parcel (self, g_rc_box_acquire (parcel));
  weft_job_start (self->job, parcel);
}

static void
save (WeftShareDialog *self)
{
  g_autofree char *title = weft_text_line (weft_session_get_trace (self->session)->title, -1);
  g_autofree char *name =
      g_strconcat (g_strdelimit (title, "/", '-'),
                   contents[adw_combo_row_get_selected (self->content)].ending, NULL);

  weft_choose_save_path (self, _ ("Save As"), NULL, name, on_path_chosen);
}

static void
update (WeftShareDialog *self)
{
  Content content = adw_combo_row_get_selected (self->content);
  const char *filter = weft_matches_get_text (weft_session_get_filter (self->session));
  WeftRange range =
      weft_range_intersect (get_range (self), weft_session_get_trace (self->session)->range);
  g_autofree char *begin = weft_session_format_time (self->session, range.begin);
  g_autofree char *length = weft_session_format_duration (self->session, range.end - range.begin);
  g_autofree char *place = g_strdup_printf ("%s · %s", begin, length);
  g_autofree char *line = weft_text_line (filter ?: "", -1);
  g_autofree char *markup = g_markup_escape_text (line, -1);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->content), _ (contents[content].hint));
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->range), place);
  adw_action_row_set_subtitle (self->filter_row, markup);
  gtk_widget_set_visible (GTK_WIDGET (self->filter_row), filter != NULL && content <= FOLDER);
  gtk_widget_set_sensitive (
      self->save_button,
      self->parcel == NULL
          && weft_bookmark_model_get_list (weft_session_get_bookmarks (self->session)) != NULL);
}

static void
weft_share_dialog_dispose (GObject *object)
{
  WeftShareDialog *self = WEFT_SHARE_DIALOG (object);

  if (self->session != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->content, self);
      g_signal_handlers_disconnect_by_data (self->range, self);
    }
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_pointer (&self->job, weft_job_free);
  g_clear_pointer (&self->parcel, release_parcel);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_share_dialog_parent_class)->dispose (object);
}

#define BIND(name) gtk_widget_class_bind_template_child (widget_class, WeftShareDialog, name)

static void
weft_share_dialog_class_init (WeftShareDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_share_dialog_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-share-dialog.ui");
  BIND (save_button);
  BIND (trouble);
  BIND (form);
  BIND (content);
  BIND (range);
  BIND (ranges);
  BIND (filter_row);
  BIND (filters);
  BIND (progress);
  gtk_widget_class_bind_template_callback (widget_class, save);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
weft_share_dialog_init (WeftShareDialog *self)
{
  static const WeftJobFuncs funcs = { write_parcel, on_written, release_parcel };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = weft_job_new (&funcs, self);
}

static void
open_dialog (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  const char *name = g_action_get_name (G_ACTION (action));
  WeftShareDialog *self =
      g_object_new (WEFT_TYPE_SHARE_DIALOG, "transient-for", gtk_widget_get_root (view), NULL);
  WeftRange selected;
  gboolean has_selection;

  self->session = g_object_ref (g_object_get_data (view, "weft-share-session"));
  has_selection = weft_selection_get_range (weft_session_get_selection (self->session), &selected)
                  && selected.end > selected.begin;
  if (!has_selection)
    gtk_string_list_remove (self->ranges, SELECTION);
  if (g_str_equal (name, "cut"))
    adw_combo_row_set_selected (self->range, has_selection ? SELECTION : VISIBLE_RANGE);
  else
    adw_combo_row_set_selected (self->content, g_str_equal (name, "report") ? REPORT : BOOKMARKS);

  weft_watch (self->content, "notify::selected", update, self);
  weft_watch (self->range, "notify::selected", update, self);
  weft_watch (weft_session_get_bookmarks (self->session), "changed", update, self);
  update (self);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (self->save_button);
}

void
weft_share_dialog_install (GtkWidget *view, WeftSession *session)
{
  static const GActionEntry entries[] = { { "cut", open_dialog },
                                          { "report", open_dialog },
                                          { "bookmarks", open_dialog } };

  g_return_if_fail (WEFT_IS_SESSION (session));

  g_object_set_data (G_OBJECT (view), "weft-share-session", session);
  weft_view_actions_install (view, "share", entries, G_N_ELEMENTS (entries), NULL);
}
