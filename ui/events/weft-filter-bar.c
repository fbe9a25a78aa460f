#include "ui/events/weft-filter-bar.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/filter/weft-filter-text.h"
#include "ui/events/weft-event-lines.h"
#include "ui/events/weft-suggestions.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-focus.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftFilterBar
{
  GtkBox parent_instance;

  WeftSession *session;
  WeftMatches *filter;
  WeftMatches *search;
  char *filter_text;   /* as last seen */
  char *searched_text; /* what was typed for the present search, which also has the filter in it */
  WeftJob *step_job;
  int steps_due; /* keys pressed while a step was under way; negative if backwards */
  gint64 rank;   /* of the chosen match, or -1 */
  WeftSuggestions *suggestions;
  guint complete_source;

  GtkEntry *entry;
  GtkLabel *search_status;
  GtkWidget *spinner;
  GtkWidget *stop_button;
  GtkWidget *resume_button;
  GtkWidget *chip;
  GtkLabel *chip_text;
  GtkLabel *filter_status;
  GtkLabel *error_label;
};

G_DEFINE_FINAL_TYPE (WeftFilterBar, weft_filter_bar, GTK_TYPE_BOX)

typedef struct
{
  WeftRowList *rows;
  WeftEventId from;
  gboolean backwards;
  gboolean wrapped; /* out */
} Step;

static const char *
typed_text (WeftFilterBar *self)
{
  return gtk_editable_get_text (GTK_EDITABLE (self->entry));
}

static void
set_typed_text (WeftFilterBar *self, const char *text)
{
  gtk_editable_set_text (GTK_EDITABLE (self->entry), text != NULL ? text : "");
  gtk_editable_set_position (GTK_EDITABLE (self->entry), -1);
}

static void
close_suggestions (WeftFilterBar *self)
{
  g_clear_handle_id (&self->complete_source, g_source_remove);
  if (self->suggestions != NULL)
    gtk_popover_popdown (GTK_POPOVER (self->suggestions));
}

static gboolean
is_stalled (WeftFilterBar *self, WeftMatches *matches)
{
  return weft_matches_awaits_index (matches) && !weft_session_is_indexing (self->session);
}

static gboolean
is_counting (WeftFilterBar *self, WeftMatches *matches)
{
  return weft_matches_is_counting (matches) && !is_stalled (self, matches);
}

static gboolean
is_paused (WeftFilterBar *self, WeftMatches *matches)
{
  return weft_matches_get_text (matches) != NULL && !is_counting (self, matches)
         && !weft_row_list_is_complete (weft_matches_get_rows (matches));
}

static char *
describe_matches (WeftMatches *matches, gint64 rank)
{
  WeftRowList *rows = weft_matches_get_rows (matches);
  guint64 n = weft_row_list_get_count (rows);
  g_autofree char *count = weft_describe_count (n);
  g_autofree char *position = weft_describe_count (rank + 1);

  if (!weft_row_list_is_complete (rows))
    /* Translators: the number of matches, and the share of the trace that has been searched. */
    return g_strdup_printf (_ ("%s so far (%d%%)"), count,
                            (int) (weft_row_list_get_progress (rows) * 100));
  if (n == 0)
    return g_strdup (_ ("No matches"));
  if (rank >= 0)
    /* Translators: the number of the chosen match, and that of all matches. */
    return g_strdup_printf (_ ("%s of %s"), position, count);
  return g_strdup_printf (ngettext ("%s match", "%s matches", weft_plural (n)), count);
}

static void
update_status (WeftFilterBar *self)
{
  gboolean searching = self->searched_text != NULL;
  gboolean filtering = self->filter_text != NULL;
  g_autofree char *found = describe_matches (self->search, self->rank);
  g_autofree char *kept = describe_matches (self->filter, -1);
  gboolean busy = (searching && is_counting (self, self->search))
                  || (filtering && is_counting (self, self->filter))
                  || weft_job_is_busy (self->step_job);

  gtk_label_set_text (self->search_status, found);
  gtk_label_set_text (self->filter_status, kept);
  gtk_widget_set_visible (
      GTK_WIDGET (self->search_status),
      searching && (self->rank >= 0 || g_strcmp0 (self->searched_text, self->filter_text) != 0));
  gtk_widget_set_visible (self->chip, filtering);
  gtk_widget_set_visible (GTK_WIDGET (self->chip_text),
                          g_strcmp0 (self->filter_text, typed_text (self)) != 0);
  gtk_widget_set_visible (self->spinner, busy);
  gtk_widget_set_visible (self->stop_button, busy);
  gtk_widget_set_visible (
      self->resume_button,
      !busy && (is_paused (self, self->search) || is_paused (self, self->filter)));
}

static void
hide_error (WeftFilterBar *self)
{
  gtk_entry_set_attributes (self->entry, NULL);
  gtk_widget_remove_css_class (GTK_WIDGET (self->entry), "mistaken");
  gtk_widget_set_visible (GTK_WIDGET (self->error_label), FALSE);
}

/* Underlines the word at `column`, or the last one if the text ends too early. */
static void
show_error (WeftFilterBar *self, const GError *error, guint column)
{
  const char *text = typed_text (self);
  glong length = g_utf8_strlen (text, -1);
  const char *start = g_utf8_offset_to_pointer (text, MIN (column, MAX (length - 1, 0)));
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autofree char *message = weft_text_line (error->message, -1);
  PangoAttribute *marks[] = {
    pango_attr_underline_new (PANGO_UNDERLINE_ERROR),
    pango_attr_underline_color_new (0xe000, 0x1b00, 0x2400),
    pango_attr_background_new (0xe000, 0x1b00, 0x2400),
    pango_attr_background_alpha_new (0x3800),
  };

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    {
      marks[i]->start_index = start - text;
      marks[i]->end_index = start - text + MAX (strcspn (start, " =!<>~&|()"), 1);
      pango_attr_list_insert (attributes, marks[i]);
    }
  gtk_entry_set_attributes (self->entry, attributes);
  gtk_widget_add_css_class (GTK_WIDGET (self->entry), "mistaken");
  gtk_entry_grab_focus_without_selecting (self->entry);
  gtk_editable_set_position (GTK_EDITABLE (self->entry), (int) column);
  gtk_label_set_text (self->error_label, message);
  gtk_widget_set_visible (GTK_WIDGET (self->error_label), TRUE);
}

/* Shows the error if the typed text is no expression. */
static gboolean
check_typed_text (WeftFilterBar *self)
{
  g_autoptr (GError) error = NULL;
  guint column = 0;
  g_autoptr (WeftFilter) filter =
      weft_filter_new (weft_session_get_trace (self->session), typed_text (self), &column, &error);

  if (filter == NULL)
    show_error (self, error, column);
  else
    weft_history_add (WEFT_HISTORY_FILTERS, typed_text (self));
  return filter != NULL;
}

static gboolean
is_blank (const char *text)
{
  return text[strspn (text, " \t\r\n")] == '\0';
}

/* A search finds only what the filter lets through. `text` may be NULL. */
static void
set_search (WeftFilterBar *self, const char *text)
{
  g_autofree char *previous = self->searched_text;
  g_autofree char *both = NULL;

  if (text != NULL)
    both = g_strcmp0 (text, self->filter_text) == 0
               ? g_strdup (text)
               : weft_filter_keep_only (self->filter_text, text);
  self->searched_text = g_strdup (text);
  self->rank = -1;
  self->steps_due = 0;
  weft_job_cancel (self->step_job);
  if (previous != NULL || text != NULL)
    weft_matches_set_text (self->search, both, NULL, NULL);
  update_status (self);
}

static void
step_free (gpointer data)
{
  weft_row_list_unref (((Step *) data)->rows);
  g_free (data);
}

static gpointer
find_match (gpointer input, GCancellable *cancellable, GError **error)
{
  Step *step = input;
  WeftEventId end = weft_event_id_at (WEFT_TIME_MAX + 1);
  gint64 skip = step->backwards ? -1 : 0;
  g_autoptr (WeftRowPage) page =
      weft_row_list_fetch (step->rows, &step->from, skip, 1, cancellable, error);

  if (page == NULL)
    return NULL;
  /* Skipping back stops at the start of the list, and then gives a later row. */
  if (page->rows->len > 0
      && (!step->backwards
          || weft_event_id_compare (&weft_page_row (page, 0)->id, &step->from) < 0))
    return g_steal_pointer (&page);

  step->wrapped = TRUE;
  return weft_row_list_fetch (step->rows, step->backwards ? &end : NULL, skip, 1, cancellable,
                              error);
}

static void
start_step (WeftFilterBar *self)
{
  WeftSelection *selection = weft_session_get_selection (self->session);
  Step step = { weft_row_list_ref (weft_matches_get_rows (self->search)),
                .backwards = self->steps_due < 0 };
  WeftRange range;

  if (!weft_selection_get_range (selection, &range))
    range = weft_viewport_get_range (weft_session_get_viewport (self->session));
  step.from = weft_event_id_at (range.begin);
  if (weft_selection_get_event (selection) != NULL)
    {
      step.from = *weft_selection_get_event (selection);
      step.from.bit += !step.backwards;
    }
  self->steps_due += step.backwards ? 1 : -1;
  weft_job_start (self->step_job, g_memdup2 (&step, sizeof step));
}

static void
on_match_found (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftFilterBar *self = owner;
  const Step *step = input;
  const WeftRowPage *page = result;

  if (page == NULL || page->rows->len == 0)
    self->steps_due = 0;
  else
    {
      weft_choose_row (self->session, weft_page_row (page, 0));
      self->rank = page->first_row;
      if (step->wrapped)
        weft_session_say (self->session, "%s",
                          step->backwards ? _ ("The search went on from the end")
                                          : _ ("The search went on from the start"));
    }
  if (self->steps_due != 0)
    start_step (self);
  update_status (self);
}

static void
search (WeftFilterBar *self, int direction)
{
  close_suggestions (self);
  if (is_blank (typed_text (self)))
    return;
  if (g_strcmp0 (typed_text (self), self->searched_text) != 0)
    {
      if (!check_typed_text (self))
        return;
      set_search (self, typed_text (self));
    }

  self->steps_due += direction;
  if (!weft_job_is_busy (self->step_job))
    start_step (self);
  update_status (self);
}

static void
search_next (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  search (self, 1);
}

static void
search_previous (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  search (self, -1);
}

static void
apply_filter (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftFilterBar *self = data;

  close_suggestions (self);
  if (!is_blank (typed_text (self)) && !check_typed_text (self))
    return;
  set_search (self, NULL);
  weft_matches_set_text (self->filter, typed_text (self), NULL, NULL);
}

static void
clear_filter (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  weft_matches_set_text (WEFT_FILTER_BAR (data)->filter, NULL, NULL, NULL);
}

static void
focus_entry (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  weft_focus_borrow (data);
  gtk_widget_grab_focus (GTK_WIDGET (WEFT_FILTER_BAR (data)->entry));
}

static void
edit_filter (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftFilterBar *self = data;

  set_typed_text (self, self->filter_text);
  close_suggestions (self);
  gtk_entry_grab_focus_without_selecting (self->entry);
}

static void
stop_counting (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftFilterBar *self = data;

  self->steps_due = 0;
  weft_job_cancel (self->step_job);
  weft_matches_stop_counting (self->search);
  weft_matches_stop_counting (self->filter);
  update_status (self);
}

static void
resume_counting (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftFilterBar *self = data;

  if (is_stalled (self, self->search) || is_stalled (self, self->filter))
    weft_session_resume_indexing (self->session);
  weft_matches_resume_counting (self->search);
  weft_matches_resume_counting (self->filter);
}

static void
on_filter_changed (WeftFilterBar *self)
{
  const char *text = weft_matches_get_text (self->filter);
  g_autofree char *previous = self->filter_text;
  g_autofree char *line = weft_text_line (text != NULL ? text : "", -1);

  self->filter_text = g_strdup (text);
  gtk_label_set_text (self->chip_text, line);

  /* The entry goes along with the filter, unless something else is typed there. */
  if (is_blank (typed_text (self)) || g_strcmp0 (previous, typed_text (self)) == 0)
    {
      set_typed_text (self, text);
      close_suggestions (self);
    }
  set_search (self, self->searched_text);
}

static void
on_selection_changed (WeftFilterBar *self)
{
  self->rank = -1;
  update_status (self);
}

static void
complete (gpointer data)
{
  WeftFilterBar *self = data;

  self->complete_source = 0;
  weft_suggestions_show_completions (self->suggestions);
}

static void
on_text_changed (WeftFilterBar *self)
{
  gboolean typing =
      (gtk_widget_get_state_flags (GTK_WIDGET (self->entry)) & GTK_STATE_FLAG_FOCUS_WITHIN) != 0;

  hide_error (self);
  close_suggestions (self);
  set_search (self, NULL);
  /* The cursor has yet to move. */
  if (typing && !is_blank (typed_text (self)))
    self->complete_source = g_idle_add_once (complete, self);
}

static void
show_history (WeftFilterBar *self)
{
  gtk_entry_grab_focus_without_selecting (self->entry);
  weft_suggestions_show_history (self->suggestions);
}

static gboolean
on_key_pressed (WeftFilterBar *self, guint keyval, guint keycode, GdkModifierType state)
{
  gboolean is_enter = keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter;

  state &= GDK_CONTROL_MASK | GDK_SHIFT_MASK | GDK_ALT_MASK;
  if (self->complete_source != 0 && (keyval == GDK_KEY_Tab || keyval == GDK_KEY_Down))
    {
      g_source_remove (self->complete_source);
      complete (self);
    }

  if (state == 0 && weft_suggestions_handle_key (self->suggestions, keyval))
    g_clear_handle_id (&self->complete_source, g_source_remove);
  else if (is_enter && state == GDK_CONTROL_MASK)
    apply_filter (NULL, NULL, self);
  else if (is_enter)
    search (self, state == GDK_SHIFT_MASK ? -1 : 1);
  else if (state == 0 && (keyval == GDK_KEY_Down || keyval == GDK_KEY_Up))
    show_history (self);
  else if (state == GDK_CONTROL_MASK && keyval == GDK_KEY_space)
    weft_suggestions_show_completions (self->suggestions);
  else if (keyval == GDK_KEY_Escape)
    weft_focus_return (GTK_WIDGET (self));
  else
    {
      if (keyval == GDK_KEY_Left || keyval == GDK_KEY_Right || keyval == GDK_KEY_Home
          || keyval == GDK_KEY_End)
        close_suggestions (self);
      return GDK_EVENT_PROPAGATE;
    }
  return GDK_EVENT_STOP;
}

static void
weft_filter_bar_dispose (GObject *object)
{
  WeftFilterBar *self = WEFT_FILTER_BAR (object);

  g_clear_handle_id (&self->complete_source, g_source_remove);
  if (self->suggestions != NULL)
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->suggestions)));
  g_clear_pointer (&self->step_job, weft_job_free);
  g_clear_pointer (&self->filter_text, g_free);
  g_clear_pointer (&self->searched_text, g_free);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_filter_bar_parent_class)->dispose (object);
}

static void
weft_filter_bar_class_init (WeftFilterBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_filter_bar_dispose;
  gtk_widget_class_set_css_name (widget_class, "filterbar");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-filter-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, entry);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, search_status);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, spinner);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, stop_button);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, resume_button);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, chip);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, chip_text);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, filter_status);
  gtk_widget_class_bind_template_child (widget_class, WeftFilterBar, error_label);
  gtk_widget_class_bind_template_callback (widget_class, on_text_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_key_pressed);
  gtk_widget_class_bind_template_callback (widget_class, show_history);
  gtk_widget_class_bind_template_callback (widget_class, close_suggestions);
}

static void
weft_filter_bar_init (WeftFilterBar *self)
{
  static const WeftJobFuncs step = { find_match, on_match_found, step_free,
                                     (GDestroyNotify) weft_row_page_unref };
  static const GActionEntry entries[] = {
    { "focus", focus_entry },        { "next", search_next },
    { "previous", search_previous }, { "apply-filter", apply_filter },
    { "edit-filter", edit_filter },  { "clear-filter", clear_filter },
    { "stop", stop_counting },       { "resume", resume_counting },
  };
  static const WeftViewKey keys[] = {
    { "<Control>f|slash", "search.focus" },
    { "F3", "search.next" },
    { "<Shift>F3", "search.previous" },
    { NULL },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  weft_view_actions_install (GTK_WIDGET (self), "search", entries, G_N_ELEMENTS (entries), keys);
  self->step_job = weft_job_new (&step, self);
  self->rank = -1;
}

GtkWidget *
weft_filter_bar_new (WeftSession *session)
{
  WeftFilterBar *self = g_object_new (WEFT_TYPE_FILTER_BAR, NULL);

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->session = g_object_ref (session);
  self->filter = weft_session_get_filter (session);
  self->search = weft_session_get_search (session);
  self->suggestions = weft_suggestions_new (session, self->entry, WEFT_HISTORY_FILTERS);

  weft_watch (self->filter, "changed", on_filter_changed, self);
  weft_watch (session, "notify::indexing", update_status, self);
  weft_watch (self->filter, "counted", update_status, self);
  weft_watch (self->search, "counted", update_status, self);
  weft_watch (weft_session_get_selection (session), "changed", on_selection_changed, self);
  on_filter_changed (self);
  return GTK_WIDGET (self);
}
