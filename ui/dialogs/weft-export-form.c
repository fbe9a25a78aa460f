#include "ui/dialogs/weft-export-form.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/sql/weft-sql.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-describe.h"
#include "ui/widgets/weft-file-chooser.h"

#define MAX_OFFERED_BOOKMARKS 200

typedef struct
{
  const char *label;
  const char *extension;
  WeftTableFormat format;
} Format;

static const Format table_formats[] = {
  { "CSV", ".csv", WEFT_TABLE_CSV },        { "JSON Lines", ".jsonl", WEFT_TABLE_JSONL },
  { N_ ("Text"), ".txt", WEFT_TABLE_TEXT }, { N_ ("Spreadsheet"), ".xlsx", WEFT_TABLE_XLSX },
  { N_ ("SQLite Database"), ".sqlite" },    { NULL },
};
static const Format picture_formats[] = {
  { "PNG", ".png" },
  { "SVG", ".svg" },
  { "PDF", ".pdf" },
  { NULL },
};

static char *last_folder;

struct _WeftExportForm
{
  GtkBox parent_instance;
  WeftSession *session;
  GArray *extents; /* WeftExportExtent, as in `range_row` */
  const Format *formats;
  char *folder;
  gboolean updating;

  GtkEditable *name_entry;
  GtkLabel *folder_label;
  AdwComboRow *content_row;
  AdwComboRow *range_row;
  AdwComboRow *format_row;
  AdwActionRow *filter_row;
  GtkSwitch *filter_switch;
  GtkWidget *thread_row;
  GtkSwitch *thread_switch;
  GtkWidget *columns_row;
  GtkFlowBox *columns;
};

enum
{
  CHANGED,
  ACTIVATED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WeftExportForm, weft_export_form, GTK_TYPE_BOX)

/* The index of the format that `name` ends in, or -1. */
static int
find_format (const Format *formats, const char *name)
{
  const char *extension = strrchr (name, '.');

  for (int i = 0; extension != NULL && formats[i].label != NULL; i++)
    if (g_ascii_strcasecmp (extension, formats[i].extension) == 0)
      return i;
  return -1;
}

static const Format *
get_format (WeftExportForm *self)
{
  guint chosen = adw_combo_row_get_selected (self->format_row);

  return &self->formats[chosen != GTK_INVALID_LIST_POSITION ? chosen : 0];
}

static gboolean
is_database (WeftExportForm *self)
{
  return weft_sql_is_database_path (get_format (self)->extension);
}

static char *
dup_path (WeftExportForm *self)
{
  const char *name = gtk_editable_get_text (self->name_entry);
  g_autofree char *base = g_path_get_basename (name);
  gboolean needs_extension =
      strchr (base, '.') == NULL
      || (self->formats == picture_formats && find_format (picture_formats, base) < 0);
  g_autofree char *whole =
      g_strconcat (name, needs_extension ? get_format (self)->extension : "", NULL);

  if (*name == '\0')
    return NULL;
  if (g_str_has_prefix (whole, "~/"))
    return g_canonicalize_filename (whole + 2, g_get_home_dir ());
  return g_canonicalize_filename (whole, self->folder);
}

static const WeftLaneKey *
get_chosen_thread (WeftExportForm *self)
{
  const WeftLaneKey *lane = weft_selection_get_lane (weft_session_get_selection (self->session));

  return lane != NULL && lane->kind == WEFT_LANE_THREAD ? lane : NULL;
}

static void
changed (WeftExportForm *self)
{
  WeftExportContent content = adw_combo_row_get_selected (self->content_row);
  g_autofree char *path = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *shown = NULL;

  if (self->session == NULL || self->updating)
    return;

  path = dup_path (self);
  folder = path != NULL ? g_path_get_dirname (path) : g_strdup (self->folder);
  shown = g_filename_display_name (folder);
  gtk_label_set_text (self->folder_label, shown);
  gtk_widget_set_visible (GTK_WIDGET (self->filter_row),
                          content == WEFT_EXPORT_EVENTS
                              && weft_matches_get_text (weft_session_get_filter (self->session))
                                     != NULL);
  gtk_widget_set_visible (self->thread_row,
                          content == WEFT_EXPORT_STATES && get_chosen_thread (self) != NULL);
  gtk_widget_set_visible (self->columns_row, content == WEFT_EXPORT_EVENTS && !is_database (self));
  gtk_widget_set_visible (GTK_WIDGET (self->range_row), content != WEFT_EXPORT_PICTURE);
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
offer_formats (WeftExportForm *self, const Format *formats)
{
  GListModel *model = adw_combo_row_get_model (self->format_row);
  const char *labels[G_N_ELEMENTS (table_formats)] = { NULL };

  if (self->formats == formats)
    return;

  for (guint i = 0; formats[i].label != NULL; i++)
    labels[i] = _ (formats[i].label);
  gtk_string_list_splice (GTK_STRING_LIST (model), 0, g_list_model_get_n_items (model), labels);
  self->formats = formats;
}

/* The name's extension and the format follow each other. */
static void
on_format_changed (WeftExportForm *self)
{
  g_autoptr (GString) name = g_string_new (gtk_editable_get_text (self->name_entry));

  if (self->session == NULL || self->updating)
    return;

  self->updating = TRUE;
  offer_formats (self, adw_combo_row_get_selected (self->content_row) == WEFT_EXPORT_PICTURE
                           ? picture_formats
                           : table_formats);
  if (find_format (table_formats, name->str) >= 0 || find_format (picture_formats, name->str) >= 0)
    {
      g_string_truncate (name, strrchr (name->str, '.') - name->str);
      gtk_editable_set_text (self->name_entry,
                             g_string_append (name, get_format (self)->extension)->str);
    }
  self->updating = FALSE;
  changed (self);
}

static void
on_name_changed (WeftExportForm *self)
{
  const char *name = gtk_editable_get_text (self->name_entry);
  const Format *formats =
      find_format (picture_formats, name) >= 0 ? picture_formats : table_formats;
  int format = find_format (formats, name);

  if (self->updating)
    return;

  if (format >= 0)
    {
      self->updating = TRUE;
      if (formats != self->formats)
        adw_combo_row_set_selected (self->content_row, formats == picture_formats
                                                           ? WEFT_EXPORT_PICTURE
                                                           : WEFT_EXPORT_EVENTS);
      offer_formats (self, formats);
      adw_combo_row_set_selected (self->format_row, format);
      self->updating = FALSE;
    }
  changed (self);
}

static void
on_activated (WeftExportForm *self)
{
  g_signal_emit (self, signals[ACTIVATED], 0);
}

static void
on_path_chosen (gpointer owner, const char *path)
{
  WeftExportForm *self = owner;
  g_autofree char *name = g_filename_display_basename (path);

  g_free (self->folder);
  self->folder = g_path_get_dirname (path);
  gtk_editable_set_text (self->name_entry, name);
  gtk_widget_grab_focus (GTK_WIDGET (self->name_entry));
  changed (self);
}

static void
browse (WeftExportForm *self)
{
  g_autofree char *name = g_path_get_basename (gtk_editable_get_text (self->name_entry));

  weft_choose_save_path (self, _ ("Export To"), self->folder, name, on_path_chosen);
}

static void
offer_extent (WeftExportForm *self,
              GtkStringList *labels,
              const char *name,
              WeftExportExtent extent)
{
  WeftRange shown =
      weft_range_intersect (extent.range, weft_session_get_trace (self->session)->range);
  g_autofree char *length =
      weft_session_format_duration (self->session, MAX (shown.end - shown.begin, 0));
  g_autofree char *line = weft_text_line (name, -1);

  gtk_string_list_take (labels, g_strdup_printf ("%s (%s)", line, length));
  g_array_append_val (self->extents, extent);
}

static void
offer_extents (WeftExportForm *self)
{
  WeftSelection *selection = weft_session_get_selection (self->session);
  const WeftBookmarkList *bookmarks =
      weft_bookmark_model_get_list (weft_session_get_bookmarks (self->session));
  const WeftInterval *interval = weft_selection_get_interval (selection);
  g_autoptr (GtkStringList) labels = gtk_string_list_new (NULL);
  WeftExportExtent chosen = { 0 };

  weft_selection_get_range (selection, &chosen.range);
  if ((chosen.has_rows = weft_selection_get_rows (selection, &chosen.first, &chosen.last)))
    offer_extent (self, labels, _ ("Selected rows"), chosen);
  else if (chosen.range.begin < chosen.range.end)
    offer_extent (self, labels, _ ("Selection"), chosen);
  else if (interval != NULL)
    offer_extent (self, labels, _ ("Selected state"),
                  (WeftExportExtent){ { interval->begin, MIN (interval->end, WEFT_TIME_MAX) } });
  offer_extent (
      self, labels, _ ("Visible range"),
      (WeftExportExtent){ weft_viewport_get_target (weft_session_get_viewport (self->session)) });
  offer_extent (self, labels, _ ("Whole trace"), (WeftExportExtent){ WEFT_RANGE_ALL });

  for (guint i = 0;
       bookmarks != NULL && i < bookmarks->length && self->extents->len < MAX_OFFERED_BOOKMARKS;
       i++)
    if (bookmarks->items[i].range.begin < bookmarks->items[i].range.end)
      offer_extent (self, labels, weft_describe_bookmark (&bookmarks->items[i]),
                    (WeftExportExtent){ bookmarks->items[i].range });
  adw_combo_row_set_model (self->range_row, G_LIST_MODEL (labels));
}

static void
offer_column (WeftExportForm *self, const char *name, gboolean is_usual)
{
  g_autofree char *label = weft_text_line (name, -1);
  GtkWidget *check = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", label, "active", is_usual, NULL);

  g_object_set_data_full (G_OBJECT (check), "column", g_strdup (name), g_free);
  g_signal_connect_swapped (check, "toggled", G_CALLBACK (changed), self);
  gtk_flow_box_append (self->columns, g_object_new (GTK_TYPE_FLOW_BOX_CHILD, "child", check,
                                                    "focusable", FALSE, NULL));
}

static void
offer_columns (WeftExportForm *self)
{
  GtkStringList *paths = weft_session_get_field_columns (self->session);
  const char *path;

  for (const char *const *name = weft_export_default_columns; *name != NULL; name++)
    offer_column (self, *name, TRUE);
  offer_column (self, "pid", FALSE);
  offer_column (self, "channel", FALSE);
  for (guint i = 0; (path = gtk_string_list_get_string (paths, i)) != NULL; i++)
    offer_column (self, path, FALSE);
}

/* NULL for the usual choice, for which the export itself decides whether to spread the fields. */
static GStrv
dup_columns (WeftExportForm *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) names = NULL;
  GtkFlowBoxChild *child;

  for (int i = 0; (child = gtk_flow_box_get_child_at_index (self->columns, i)) != NULL; i++)
    {
      GtkWidget *check = gtk_flow_box_child_get_child (child);

      if (gtk_check_button_get_active (GTK_CHECK_BUTTON (check)))
        g_strv_builder_add (builder, g_object_get_data (G_OBJECT (check), "column"));
    }
  names = g_strv_builder_end (builder);
  return g_strv_equal ((const char *const *) names, weft_export_default_columns)
             ? NULL
             : g_steal_pointer (&names);
}

static gboolean
weft_export_form_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (WEFT_EXPORT_FORM (widget)->name_entry));
}

static void
weft_export_form_dispose (GObject *object)
{
  WeftExportForm *self = WEFT_EXPORT_FORM (object);

  g_clear_object (&self->session);
  g_clear_pointer (&self->extents, g_array_unref);
  g_clear_pointer (&self->folder, g_free);
  G_OBJECT_CLASS (weft_export_form_parent_class)->dispose (object);
}

static void
weft_export_form_class_init (WeftExportFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_export_form_dispose;
  widget_class->grab_focus = weft_export_form_grab_focus;
  signals[CHANGED] = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);
  signals[ACTIVATED] = g_signal_new ("activated", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-export-form.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, name_entry);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, folder_label);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, content_row);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, range_row);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, format_row);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, filter_row);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, filter_switch);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, thread_row);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, thread_switch);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, columns_row);
  gtk_widget_class_bind_template_child (widget_class, WeftExportForm, columns);
  gtk_widget_class_bind_template_callback (widget_class, changed);
  gtk_widget_class_bind_template_callback (widget_class, on_format_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_name_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
  gtk_widget_class_bind_template_callback (widget_class, browse);
}

static void
weft_export_form_init (WeftExportForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->extents = g_array_new (FALSE, FALSE, sizeof (WeftExportExtent));
  self->folder = last_folder != NULL ? g_strdup (last_folder) : g_get_current_dir ();
  offer_formats (self, table_formats);
}

WeftExportForm *
weft_export_form_new (WeftSession *session)
{
  WeftExportForm *self = g_object_new (WEFT_TYPE_EXPORT_FORM, NULL);
  const char *filter = weft_matches_get_text (weft_session_get_filter (session));
  g_autofree char *filter_line = weft_text_line (filter != NULL ? filter : "", -1);
  g_autofree char *title = weft_text_line (weft_session_get_trace (session)->title, -1);
  g_autofree char *name =
      g_strconcat (g_strdelimit (title, "/", '-'), table_formats[0].extension, NULL);

  self->session = g_object_ref (session);
  offer_extents (self);
  offer_columns (self);
  adw_action_row_set_subtitle (self->filter_row, filter_line);
  gtk_editable_set_text (self->name_entry, name);
  return self;
}

WeftExportRequest *
weft_export_form_dup_request (WeftExportForm *self)
{
  WeftExportRequest *request = weft_export_request_new ();
  const WeftLaneKey *thread = get_chosen_thread (self);

  request->content = adw_combo_row_get_selected (self->content_row);
  request->format = get_format (self)->format;
  request->is_database = is_database (self);
  request->extent =
      g_array_index (self->extents, WeftExportExtent, adw_combo_row_get_selected (self->range_row));
  request->columns = request->content == WEFT_EXPORT_EVENTS ? dup_columns (self) : NULL;
  request->path = dup_path (self);
  if (gtk_switch_get_active (self->filter_switch))
    request->rows =
        weft_row_list_ref (weft_matches_get_rows (weft_session_get_filter (self->session)));
  else
    request->rows = weft_row_list_new (weft_session_get_index (self->session), NULL);
  if ((request->has_thread = thread != NULL && gtk_switch_get_active (self->thread_switch)))
    request->thread = *thread;
  return request;
}

void
weft_export_form_remember_folder (const char *path)
{
  g_free (last_folder);
  last_folder = g_path_get_dirname (path);
}
