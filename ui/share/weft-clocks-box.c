#include "ui/share/weft-clocks-box.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/share/weft-sync.h"
#include "core/trace/weft-clock-file.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-view-actions.h"

#define MAX_PICKS 4
/* Set on the window, so that the box of the trace's next opening shows what has changed. */
#define HAVE_CHANGED "weft-clocks-have-changed"

/* An event of a pair. */
typedef struct
{
  guint machine;
  WeftTime time;
} Pick;

struct _WeftClocksBox
{
  GtkBox parent_instance;
  WeftSession *session;
  GActionMap *actions;
  WeftJob *checker;
  WeftJob *changer;
  Pick picks[MAX_PICKS]; /* the first of each two is on the host that stays */
  guint n_picks;

  GtkLabel *warning;
  GtkListBox *list;
  GtkLabel *hint;
};

G_DEFINE_FINAL_TYPE (WeftClocksBox, weft_clocks_box, GTK_TYPE_BOX)

typedef struct
{
  WeftTrace *trace;
  gboolean forgets;
  guint machine;
  WeftSyncPair pairs[MAX_PICKS / 2];
  guint n_pairs; /* without any, segments are matched */
} Change;

static void
free_change (gpointer data)
{
  weft_trace_unref (((Change *) data)->trace);
  g_free (data);
}

static void
enable (WeftClocksBox *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (self->actions, name)),
                               enabled && !weft_job_is_busy (self->changer));
}

static const char *
get_host (WeftClocksBox *self, guint machine)
{
  const WeftTrace *trace = weft_session_get_trace (self->session);

  for (guint i = 0;
       *(const char *) trace->machines->pdata[machine] == '\0' && i < trace->sources->len; i++)
    if (weft_trace_source (trace, i)->machine == machine)
      return weft_trace_source (trace, i)->name;
  return trace->machines->pdata[machine];
}

/* FALSE unless the selected event can be the next of a pair. */
static gboolean
find_pick (WeftClocksBox *self, Pick *pick)
{
  const WeftEventId *id = weft_selection_get_event (weft_session_get_selection (self->session));
  const WeftTrace *trace = weft_session_get_trace (self->session);

  if (id == NULL || id->stream >= trace->streams->len || self->n_picks == MAX_PICKS)
    return FALSE;
  *pick = (Pick){ weft_trace_stream (trace, id->stream)->source->machine, id->order };
  return self->n_picks >= 2   ? pick->machine == self->picks[self->n_picks - 2].machine
         : self->n_picks == 1 ? pick->machine != self->picks[0].machine
                              : TRUE;
}

static void
update_actions (WeftClocksBox *self)
{
  Pick pick;

  enable (self, "align", TRUE);
  enable (self, "pick", find_pick (self, &pick));
  enable (self, "align-pairs", self->n_picks == 2 || self->n_picks == MAX_PICKS);
}

static char *
write_hint (WeftClocksBox *self)
{
  g_autofree char *host =
      self->n_picks >= 2
          ? weft_text_line (get_host (self, self->picks[self->n_picks - 2].machine), -1)
          : NULL;

  switch (self->n_picks)
    {
    case 0:
      return g_strdup (
          _ ("Or pair events: select one on the host whose clock stays, and pick it."));
    case 1:
      return g_strdup (_ ("Pick the event that happened at the same time on the other host."));
    case 2:
      return g_strdup_printf (
          _ ("One pair gives the offset. For the drift, pick an event on “%s” far from it."), host);
    case 3:
      return g_strdup_printf (_ ("Pick the event that happened at the same time on “%s”."), host);
    default:
      return g_strdup (_ ("Two pairs give the offset and the drift."));
    }
}

static void
update (WeftClocksBox *self)
{
  const WeftTrace *trace = weft_session_get_trace (self->session);
  g_autofree char *hint = write_hint (self);
  gboolean is_aligned = FALSE;

  weft_list_box_clear (self->list);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      g_autofree char *change = weft_sync_describe (&source->map);

      if (!weft_clock_map_is_measured (&source->map))
        continue;
      gtk_list_box_append (self->list, weft_fact_row_new (source->name, change, 0));
      is_aligned = TRUE;
    }
  for (guint i = 0; i < self->n_picks; i++)
    {
      g_autofree char *time = weft_session_format_time (self->session, self->picks[i].time);

      gtk_list_box_append (self->list,
                           weft_fact_row_new (get_host (self, self->picks[i].machine), time, 0));
    }
  gtk_widget_set_visible (GTK_WIDGET (self->list), is_aligned || self->n_picks > 0);
  gtk_label_set_text (self->hint, hint);
  enable (self, "forget", is_aligned || self->n_picks > 0);
  update_actions (self);
}

static gpointer
change_clocks (gpointer data, GCancellable *cancellable, GError **error)
{
  const Change *change = data;

  if (change->forgets)
    weft_clock_file_forget (change->trace, error);
  else if (change->n_pairs > 0)
    weft_sync_by_pairs (change->trace, change->machine, change->pairs, change->n_pairs, error);
  else
    weft_sync_by_segments (change->trace, 0, &(WeftProgress){ cancellable }, error);
  return NULL;
}

static void
show_warning (WeftClocksBox *self, const char *text)
{
  g_autofree char *line = weft_text_line (text, -1);

  gtk_label_set_text (self->warning, line);
  gtk_widget_show (GTK_WIDGET (self->warning));
}

static void
on_changed (gpointer owner, gpointer change, gpointer nothing, const GError *error)
{
  WeftClocksBox *self = owner;

  update (self);
  if (error == NULL)
    {
      g_object_set_data (G_OBJECT (gtk_widget_get_root (owner)), HAVE_CHANGED,
                         GINT_TO_POINTER (TRUE));
      gtk_widget_activate_action (owner, "win.reload-clocks", NULL);
      return;
    }
  show_warning (self, error->message);
  gtk_widget_activate_action (owner, "sidebar.show", "s", "trace");
}

static void
start_change (WeftClocksBox *self, Change change)
{
  change.trace = weft_trace_ref (weft_session_get_trace (self->session));
  weft_job_start (self->changer, g_memdup2 (&change, sizeof change));
  update (self);
}

static void
align (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  start_change (self, (Change){ 0 });
}

static void
pick_event (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftClocksBox *self = data;
  Pick pick;

  if (find_pick (self, &pick))
    self->picks[self->n_picks++] = pick;
  update (self);
}

static void
align_pairs (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftClocksBox *self = data;
  const Pick *picks = self->picks;

  start_change (self, (Change){ .machine = picks[1].machine,
                                .pairs = { { picks[1].time, picks[0].time },
                                           { picks[3].time, picks[2].time } },
                                .n_pairs = self->n_picks / 2 });
}

/* First the picks, and then what is kept. */
static void
forget (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftClocksBox *self = data;

  if (self->n_picks == 0)
    start_change (self, (Change){ .forgets = TRUE });
  self->n_picks = 0;
  update (self);
}

static gpointer
check (gpointer trace, GCancellable *cancellable, GError **error)
{
  return weft_sync_check (trace, 0, &(WeftProgress){ cancellable });
}

static void
on_checked (gpointer owner, gpointer trace, gpointer warning, const GError *error)
{
  WeftClocksBox *self = owner;

  if (g_object_steal_data (G_OBJECT (gtk_widget_get_root (owner)), HAVE_CHANGED) != NULL)
    gtk_widget_activate_action (owner, "sidebar.show", "s", "trace");
  if (warning == NULL)
    return;
  show_warning (self, warning);
  weft_session_offer (self->session, warning, _ ("_Align Clocks"), "clocks.align");
}

static void
weft_clocks_box_unroot (GtkWidget *widget)
{
  weft_job_cancel (WEFT_CLOCKS_BOX (widget)->checker);
  weft_job_cancel (WEFT_CLOCKS_BOX (widget)->changer);
  GTK_WIDGET_CLASS (weft_clocks_box_parent_class)->unroot (widget);
}

static void
weft_clocks_box_dispose (GObject *object)
{
  WeftClocksBox *self = WEFT_CLOCKS_BOX (object);

  g_clear_pointer (&self->checker, weft_job_free);
  g_clear_pointer (&self->changer, weft_job_free);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_clocks_box_parent_class)->dispose (object);
}

static void
weft_clocks_box_class_init (WeftClocksBoxClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_clocks_box_dispose;
  widget_class->unroot = weft_clocks_box_unroot;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-clocks-box.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftClocksBox, warning);
  gtk_widget_class_bind_template_child (widget_class, WeftClocksBox, list);
  gtk_widget_class_bind_template_child (widget_class, WeftClocksBox, hint);
}

static void
weft_clocks_box_init (WeftClocksBox *self)
{
  static const GActionEntry entries[] = {
    { "align", align }, { "pick", pick_event }, { "align-pairs", align_pairs }, { "forget", forget }
  };
  static const WeftJobFuncs checker = { check, on_checked, (GDestroyNotify) weft_trace_unref,
                                        g_free };
  static const WeftJobFuncs changer = { change_clocks, on_changed, free_change };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->actions = weft_view_actions_install (GTK_WIDGET (self), "clocks", entries,
                                             G_N_ELEMENTS (entries), NULL);
  self->checker = weft_job_new (&checker, self);
  self->changer = weft_job_new (&changer, self);
}

GtkWidget *
weft_clocks_box_new (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftTrace *trace = weft_session_get_trace (session);
  gboolean applies = trace->machines->len > 1 && trace->has_time && trace->horizon > WEFT_TIME_MAX;
  WeftClocksBox *self = g_object_new (WEFT_TYPE_CLOCKS_BOX, "visible", applies, NULL);

  self->session = g_object_ref (session);
  if (applies)
    {
      weft_watch (weft_session_get_selection (session), "changed", update_actions, self);
      weft_job_start (self->checker, weft_trace_ref (trace));
      update (self);
    }
  return GTK_WIDGET (self);
}
