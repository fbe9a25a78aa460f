#include "ui/live/weft-live-bar.h"

#include <glib/gi18n.h>

#include "core/rules/weft-rules.h"
#include "core/trace/weft-info.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-file-chooser.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftLiveBar
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftLiveFeed *feed;
  WeftJob *save_job;
  gboolean is_saved; /* nothing has come since the latest save began, nor has that failed */

  GtkImage *icon;
  GtkLabel *state_label;
  GtkLabel *message_label;
  GtkWidget *newest_button;
  GtkWidget *stop_button;
  GtkWidget *save_button;
  GtkWidget *spinner;
};

typedef struct
{
  WeftLive *live;
  WeftTrace *trace;
  char *folder;
  char *bookmarks; /* their file, or NULL if there are none */
} Save;

G_DEFINE_FINAL_TYPE (WeftLiveBar, weft_live_bar, GTK_TYPE_BOX)

static void
update (WeftLiveBar *self)
{
  static const struct
  {
    const char *label;
    const char *icon;
    const char *style;
  } looks[] = {
    [WEFT_LIVE_CONNECTING] = { N_ ("Connecting"), "content-loading-symbolic", "dim-label" },
    [WEFT_LIVE_WAITING] = { N_ ("Waiting"), "media-record-symbolic", "warning" },
    [WEFT_LIVE_RECEIVING] = { N_ ("Live"), "media-record-symbolic", "success" },
    [WEFT_LIVE_ENDED] = { N_ ("Ended"), "media-playback-stop-symbolic", "dim-label" },
    [WEFT_LIVE_FAILED] = { N_ ("Interrupted"), "dialog-error-symbolic", "error" },
  };
  WeftLiveState state = weft_live_feed_get_state (self->feed);
  gboolean running = weft_live_feed_is_running (self->feed);
  gboolean saving = weft_job_is_busy (self->save_job);
  /* While all is well, the message only repeats the state. */
  const char *message = state >= WEFT_LIVE_ENDED ? weft_live_feed_get_message (self->feed) : "";

  gtk_image_set_from_icon_name (self->icon, looks[state].icon);
  gtk_widget_set_css_classes (GTK_WIDGET (self->icon),
                              (const char *[]){ looks[state].style, NULL });
  gtk_label_set_text (self->state_label, _ (looks[state].label));
  g_object_set (self->message_label, "label", message, "tooltip-text", message, NULL);
  gtk_widget_set_visible (
      self->newest_button,
      running && !weft_viewport_get_following (weft_session_get_viewport (self->session)));
  gtk_widget_set_visible (self->stop_button, running);
  gtk_widget_set_visible (self->save_button,
                          weft_live_is_spooled (weft_live_feed_get_live (self->feed)));
  gtk_widget_set_sensitive (self->save_button, !saving);
  gtk_widget_set_visible (self->spinner, saving);
}

static void
show_newest (WeftLiveBar *self)
{
  weft_viewport_set_following (weft_session_get_viewport (self->session), TRUE);
}

static void
stop (WeftLiveBar *self)
{
  weft_live_stop (weft_live_feed_get_live (self->feed));
}

static void
save_free (gpointer data)
{
  Save *save = data;

  weft_live_unref (save->live);
  weft_trace_unref (save->trace);
  g_free (save->folder);
  g_free (save->bookmarks);
  g_free (save);
}

/* A live trace keeps the file in the user's data, where the saved copy would not find it. */
static gboolean
copy_info (const Save *save,
           const char *path,
           const char *name,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GFile) source = g_file_new_for_path (path);
  g_autoptr (GFile) info = g_file_new_build_filename (save->folder, "info", NULL);
  g_autoptr (GFile) target = g_file_get_child (info, name);

  return (g_file_query_exists (info, NULL) || g_file_make_directory (info, cancellable, error))
         && g_file_copy (source, target, G_FILE_COPY_NONE, cancellable, NULL, NULL, error);
}

static gpointer
save_spool (gpointer input, GCancellable *cancellable, GError **error)
{
  const Save *save = input;
  g_auto (GStrv) rules = weft_info_list_paths (save->trace, WEFT_RULES_FILE_NAME);

  if (weft_live_save (save->live, save->folder, cancellable, error)
      && (save->bookmarks == NULL
          || copy_info (save, save->bookmarks, "bookmarks.xml", cancellable, error))
      && g_file_test (rules[0], G_FILE_TEST_EXISTS))
    copy_info (save, rules[0], WEFT_RULES_FILE_NAME, cancellable, error);
  return NULL;
}

static void
on_saved (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftLiveBar *self = owner;
  g_autofree char *name = g_filename_display_basename (((const Save *) input)->folder);

  self->is_saved &= error == NULL;
  if (error != NULL)
    weft_session_say (self->session, "%s", error->message);
  else
    weft_session_say (self->session, _ ("Saved “%s”"), name);
  update (self);
}

static void
on_folder_chosen (gpointer owner, const char *folder)
{
  WeftLiveBar *self = owner;
  const WeftBookmarkList *marks =
      weft_bookmark_model_get_list (weft_session_get_bookmarks (self->session));
  Save save = { weft_live_ref (weft_live_feed_get_live (self->feed)),
                weft_trace_ref (weft_session_get_trace (self->session)), g_strdup (folder),
                marks != NULL && marks->length > 0 ? g_strdup (marks->path) : NULL };

  self->is_saved = TRUE;
  weft_job_start (self->save_job, g_memdup2 (&save, sizeof save));
  update (self);
}

static void
mark_unsaved (WeftLiveBar *self)
{
  self->is_saved = FALSE;
}

gboolean
weft_live_bar_has_unsaved (WeftLiveBar *self)
{
  g_return_val_if_fail (WEFT_IS_LIVE_BAR (self), FALSE);

  return weft_live_is_spooled (weft_live_feed_get_live (self->feed))
         && (!self->is_saved || weft_job_is_busy (self->save_job));
}

void
weft_live_bar_save (WeftLiveBar *self)
{
  g_return_if_fail (WEFT_IS_LIVE_BAR (self));

  g_autofree char *name = g_strdup (weft_session_get_trace (self->session)->title);

  weft_choose_save_path (self, _ ("Save the Trace as a New Folder"), NULL,
                         g_strdelimit (name, "/", '-'), on_folder_chosen);
}

static void
weft_live_bar_dispose (GObject *object)
{
  WeftLiveBar *self = WEFT_LIVE_BAR (object);

  g_clear_pointer (&self->save_job, weft_job_free);
  g_clear_object (&self->feed);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_live_bar_parent_class)->dispose (object);
}

static void
weft_live_bar_class_init (WeftLiveBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_live_bar_dispose;
  gtk_widget_class_set_css_name (widget_class, "livebar");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-live-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftLiveBar, icon);
  gtk_widget_class_bind_template_child (widget_class, WeftLiveBar, state_label);
  gtk_widget_class_bind_template_child (widget_class, WeftLiveBar, message_label);
  gtk_widget_class_bind_template_child (widget_class, WeftLiveBar, newest_button);
  gtk_widget_class_bind_template_child (widget_class, WeftLiveBar, stop_button);
  gtk_widget_class_bind_template_child (widget_class, WeftLiveBar, save_button);
  gtk_widget_class_bind_template_child (widget_class, WeftLiveBar, spinner);
  gtk_widget_class_bind_template_callback (widget_class, show_newest);
  gtk_widget_class_bind_template_callback (widget_class, stop);
  gtk_widget_class_bind_template_callback (widget_class, weft_live_bar_save);
}

static void
weft_live_bar_init (WeftLiveBar *self)
{
  static const WeftJobFuncs funcs = { save_spool, on_saved, save_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->save_job = weft_job_new (&funcs, self);
}

GtkWidget *
weft_live_bar_new (WeftSession *session, WeftLiveFeed *feed)
{
  WeftLiveBar *self = g_object_new (WEFT_TYPE_LIVE_BAR, NULL);

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->session = g_object_ref (session);
  self->feed = g_object_ref (feed);
  weft_watch (feed, "changed", update, self);
  weft_watch (session, "trace-changed", mark_unsaved, self);
  weft_watch (weft_session_get_viewport (session), "notify::following", update, self);
  weft_watch (weft_session_get_bookmarks (session), "items-changed", mark_unsaved, self);
  update (self);
  return GTK_WIDGET (self);
}
