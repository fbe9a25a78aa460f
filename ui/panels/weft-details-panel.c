#include "ui/panels/weft-details-panel.h"

#include <glib/gi18n.h>

#include "ui/analysis/weft-why-view.h"
#include "ui/panels/weft-details.h"
#include "ui/panels/weft-findings-panel.h"
#include "ui/panels/weft-plot-menu.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-findings-model.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-menu.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftDetailsPanel
{
  AdwBin parent_instance;
  WeftSession *session;
  WeftJob *job;
  WeftDetails *details;
  GtkWidget *menu;

  GtkStack *stack;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkBox *extras;
  GtkListBox *general_list;
  GtkListBox *payload_list;
  GtkListBox *context_list;
};

G_DEFINE_FINAL_TYPE (WeftDetailsPanel, weft_details_panel, ADW_TYPE_BIN)

static void
subject_free (gpointer data)
{
  weft_index_unref (((WeftSubject *) data)->index);
  g_free (data);
}

static gpointer
gather (gpointer subject, GCancellable *cancellable, GError **error)
{
  return weft_details_gather (subject, cancellable, error);
}

static void
show_group (GtkListBox *list, const GPtrArray *details)
{
  weft_list_box_clear (list);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (list)), details->len > 0);
  for (guint i = 0; i < details->len; i++)
    {
      WeftDetail *detail = details->pdata[i];
      GtkWidget *row = weft_fact_row_new (detail->name, detail->value, detail->depth);

      g_object_set_data (G_OBJECT (row), "detail", detail);
      gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
      if (detail->is_waker || detail->is_link)
        weft_fact_row_add_arrow (row);
      gtk_list_box_append (list, row);
    }
}

static void
on_gathered (gpointer owner, gpointer subject, gpointer result, const GError *error)
{
  WeftDetailsPanel *self = owner;
  WeftDetails *details = result;
  const WeftReportRow *finding =
      weft_findings_model_get_selected (weft_findings_model_get (self->session));
  g_autofree char *title = finding != NULL ? weft_finding_get_title (finding) : NULL;

  if (details == NULL)
    return;

  gtk_label_set_text (self->title, finding != NULL ? title : details->title);
  gtk_label_set_text (self->subtitle, details->subtitle != NULL ? details->subtitle : "");
  gtk_widget_set_visible (GTK_WIDGET (self->subtitle), details->subtitle != NULL);
  show_group (self->general_list, details->groups[WEFT_DETAILS_GENERAL]);
  show_group (self->payload_list, details->groups[WEFT_DETAILS_PAYLOAD]);
  show_group (self->context_list, details->groups[WEFT_DETAILS_CONTEXT]);
  gtk_stack_set_visible_child_name (self->stack, "details");

  g_clear_pointer (&self->details, weft_details_unref);
  self->details = weft_details_ref (details);
}

static void
update (WeftDetailsPanel *self)
{
  WeftSelection *selection = weft_session_get_selection (self->session);
  WeftSubject subject = { .style = weft_session_get_time_style (self->session) };

  if (!weft_selection_get_range (selection, &subject.range))
    {
      weft_job_cancel (self->job);
      gtk_stack_set_visible_child_name (self->stack, "findings");
      return;
    }

  if ((subject.has_event = weft_selection_get_event (selection) != NULL))
    subject.event = *weft_selection_get_event (selection);
  if ((subject.has_lane = weft_selection_get_lane (selection) != NULL))
    subject.lane = *weft_selection_get_lane (selection);
  if ((subject.has_interval = weft_selection_get_interval (selection) != NULL))
    subject.interval = *weft_selection_get_interval (selection);
  subject.index = weft_index_ref (weft_session_get_index (self->session));
  weft_job_queue (self->job, g_memdup2 (&subject, sizeof subject));
}

static void
append_lane_item (GMenu *menu, const char *event_name, const char *path)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (_ ("Make a _Lane…"), NULL);

  g_menu_item_set_action_and_target (item, "user-lanes.add", "(ss)", event_name, path);
  g_menu_append_item (menu, item);
}

static void
popup_menu (WeftDetailsPanel *self, GtkWidget *row, double x, double y)
{
  const WeftDetail *detail = g_object_get_data (G_OBJECT (row), "detail");
  g_autoptr (GMenu) menu = g_menu_new ();
  GMenu *section = weft_menu_append_group (menu, NULL);

  if (detail->clause != NULL)
    {
      weft_menu_append_literal (section, _ ("Keep Only This Value"), "events.keep-only",
                                detail->clause);
      weft_menu_append_literal (section, _ ("Exclude This Value"), "events.exclude",
                                detail->clause);
    }
  section = weft_menu_append_group (menu, NULL);
  if (detail->path != NULL)
    weft_menu_append_literal (section, _ ("Add as Column"), "events.add-column", detail->path);
  if (detail->path != NULL && detail->is_number)
    weft_plot_menu_append (section, self->details, detail);
  if (detail->path != NULL)
    append_lane_item (section, self->details->event_name, detail->path);
  weft_menu_append_literal (section, _ ("Copy Value"), "events.copy-text", detail->value);

  gtk_widget_translate_coordinates (row, GTK_WIDGET (self), x, y, &x, &y);
  weft_menu_popup (self->menu, menu, x, y);
}

static void
on_row_activated (WeftDetailsPanel *self, GtkWidget *row)
{
  const WeftDetail *detail = g_object_get_data (G_OBJECT (row), "detail");
  const WeftDetails *details = self->details;

  if (detail->is_link)
    {
      weft_choose_range (self->session, detail->range, &detail->lane);
      return;
    }
  if (!detail->is_waker)
    {
      popup_menu (self, row, 0, gtk_widget_get_height (row));
      return;
    }
  weft_selection_select_interval (weft_session_get_selection (self->session),
                                  (WeftRange){ details->wake_time, details->wake_time },
                                  &details->waker_lane, &details->waker_interval);
  weft_viewport_reveal (weft_session_get_viewport (self->session), details->wake_time);
}

static void
on_secondary_click (WeftDetailsPanel *self, int n_presses, double x, double y)
{
  GtkWidget *picked = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);
  GtkWidget *row = picked != NULL ? gtk_widget_get_ancestor (picked, GTK_TYPE_LIST_BOX_ROW) : NULL;

  if (row == NULL || g_object_get_data (G_OBJECT (row), "detail") == NULL)
    return;
  gtk_widget_translate_coordinates (GTK_WIDGET (self), row, x, y, &x, &y);
  popup_menu (self, row, x, y);
}

static void
copy_all (WeftDetailsPanel *self)
{
  g_autoptr (GString) text = g_string_new (self->details->title);

  for (guint group = 0; group < WEFT_N_DETAIL_GROUPS; group++)
    for (guint i = 0; i < self->details->groups[group]->len; i++)
      {
        const WeftDetail *detail = self->details->groups[group]->pdata[i];

        g_string_append_printf (text, "\n%*s%s: %s", (int) detail->depth * 2, "", detail->name,
                                detail->value);
      }
  gtk_widget_activate_action (GTK_WIDGET (self), "events.copy-text", "@s",
                              g_variant_new_take_string (g_utf8_make_valid (text->str, -1)));
  weft_session_say (self->session, "%s", _ ("Copied the details"));
}

static void
go_back (WeftDetailsPanel *self)
{
  weft_findings_model_leave (weft_findings_model_get (self->session));
}

static void
weft_details_panel_dispose (GObject *object)
{
  WeftDetailsPanel *self = WEFT_DETAILS_PANEL (object);

  g_clear_pointer (&self->menu, gtk_widget_unparent);
  g_clear_pointer (&self->job, weft_job_free);
  g_clear_pointer (&self->details, weft_details_unref);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_details_panel_parent_class)->dispose (object);
}

static void
weft_details_panel_class_init (WeftDetailsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_details_panel_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/weft/Weft/weft-details-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftDetailsPanel, stack);
  gtk_widget_class_bind_template_child (widget_class, WeftDetailsPanel, title);
  gtk_widget_class_bind_template_child (widget_class, WeftDetailsPanel, subtitle);
  gtk_widget_class_bind_template_child (widget_class, WeftDetailsPanel, extras);
  gtk_widget_class_bind_template_child (widget_class, WeftDetailsPanel, general_list);
  gtk_widget_class_bind_template_child (widget_class, WeftDetailsPanel, payload_list);
  gtk_widget_class_bind_template_child (widget_class, WeftDetailsPanel, context_list);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_secondary_click);
  gtk_widget_class_bind_template_callback (widget_class, go_back);
  gtk_widget_class_bind_template_callback (widget_class, copy_all);
}

static void
weft_details_panel_init (WeftDetailsPanel *self)
{
  static const WeftJobFuncs funcs = { gather, on_gathered, subject_free,
                                      (GDestroyNotify) weft_details_unref };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = weft_job_new (&funcs, self);
  self->menu = gtk_popover_menu_new_from_model (NULL);
  gtk_widget_set_parent (self->menu, GTK_WIDGET (self));
}

GtkWidget *
weft_details_panel_new (WeftSession *session)
{
  WeftDetailsPanel *self = g_object_new (WEFT_TYPE_DETAILS_PANEL, NULL);

  self->session = g_object_ref (session);
  gtk_stack_add_named (self->stack, weft_findings_panel_new (session), "findings");
  gtk_box_append (self->extras, weft_why_view_new (session));
  weft_watch (weft_session_get_selection (session), "changed", update, self);
  weft_watch (session, "notify::time-style", update, self);
  weft_watch (session, "symbols-changed", update, self);
  update (self);
  return GTK_WIDGET (self);
}
