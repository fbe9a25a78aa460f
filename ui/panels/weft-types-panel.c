#include "ui/panels/weft-types-panel.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/filter/weft-filter-text.h"
#include "ui/panels/weft-type-tree.h"
#include "ui/session/weft-describe.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftTypesPanel
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftTypeNode *root;
  guint n_event_types; /* that the tree was made for */
  gboolean counted;
  guint n_used; /* types that have events */
  GPtrArray *bound_items;
  gboolean updating;

  char *typed_filter;   /* the filter before the check boxes narrowed it */
  char *written_filter; /* and after; NULL while all are checked */

  GtkEditable *search_entry;
  GtkCheckButton *unused_button;
  GtkStack *stack;
  GtkListView *list;
};

G_DEFINE_FINAL_TYPE (WeftTypesPanel, weft_types_panel, GTK_TYPE_BOX)

static WeftTypeNode *
node_of (GtkTreeListRow *row)
{
  g_autoptr (WeftTypeNode) node = gtk_tree_list_row_get_item (row);

  return node;
}

static void
update_row (WeftTypesPanel *self, GtkListItem *item)
{
  const WeftTypeNode *node = node_of (gtk_list_item_get_item (item));
  GtkCheckButton *check = g_object_get_data (G_OBJECT (item), "check");
  g_autofree char *count = self->counted ? weft_describe_count (node->count) : g_strdup ("…");

  self->updating = TRUE;
  gtk_check_button_set_active (check, node->n_checked == node->n_types);
  gtk_check_button_set_inconsistent (check, node->n_checked > 0 && node->n_checked < node->n_types);
  self->updating = FALSE;
  gtk_label_set_text (g_object_get_data (G_OBJECT (item), "count"), count);
}

static void
update_rows (WeftTypesPanel *self)
{
  for (guint i = 0; i < self->bound_items->len; i++)
    update_row (self, self->bound_items->pdata[i]);
}

static void
write_filter (WeftTypesPanel *self)
{
  WeftMatches *filter = weft_session_get_filter (self->session);
  g_autofree char *clause = weft_type_tree_dup_clause (self->root);
  g_autoptr (GError) error = NULL;

  if (self->written_filter == NULL)
    {
      g_free (self->typed_filter);
      self->typed_filter = g_strdup (weft_matches_get_text (filter));
    }
  g_free (self->written_filter);
  self->written_filter = clause != NULL ? weft_filter_keep_only (self->typed_filter, clause) : NULL;

  if (!weft_matches_set_text (filter, clause != NULL ? self->written_filter : self->typed_filter,
                              NULL, &error))
    weft_session_say (self->session, "%s", error->message);
  update_rows (self);
}

/* Once the filter is changed elsewhere, the boxes start afresh and narrow that. */
static void
on_filter_changed (WeftTypesPanel *self, WeftMatches *filter)
{
  if (self->written_filter == NULL
      || g_strcmp0 (weft_matches_get_text (filter), self->written_filter) == 0)
    return;

  g_clear_pointer (&self->written_filter, g_free);
  weft_type_tree_check (self->root, self->root, TRUE);
  update_rows (self);
}

static void
on_toggled (GtkCheckButton *check, GtkListItem *item)
{
  WeftTypesPanel *self = g_object_get_data (G_OBJECT (item), "panel");

  if (self->updating)
    return;
  weft_type_tree_check (self->root, node_of (gtk_list_item_get_item (item)),
                        gtk_check_button_get_active (check));
  write_filter (self);
}

static void
on_activated (WeftTypesPanel *self, guint position)
{
  g_autoptr (GtkTreeListRow) row =
      g_list_model_get_item (G_LIST_MODEL (gtk_list_view_get_model (self->list)), position);

  weft_type_tree_check (self->root, self->root, FALSE);
  weft_type_tree_check (self->root, node_of (row), TRUE);
  write_filter (self);
}

static void
check_all (WeftTypesPanel *self)
{
  weft_type_tree_check (self->root, self->root, TRUE);
  write_filter (self);
}

static void
check_none (WeftTypesPanel *self)
{
  weft_type_tree_check (self->root, self->root, FALSE);
  write_filter (self);
}

static void
setup_row (WeftTypesPanel *self, GtkListItem *item)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *check = gtk_check_button_new ();
  GtkWidget *name = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                  PANGO_ELLIPSIZE_MIDDLE, NULL);
  GtkWidget *count = g_object_new (GTK_TYPE_LABEL, "css-classes",
                                   (const char *[]){ "dim-label", "numeric", NULL }, NULL);

  gtk_box_append (GTK_BOX (box), check);
  gtk_box_append (GTK_BOX (box), name);
  gtk_box_append (GTK_BOX (box), count);
  g_object_set_data (G_OBJECT (item), "panel", self);
  g_object_set_data (G_OBJECT (item), "check", check);
  g_object_set_data (G_OBJECT (item), "name", name);
  g_object_set_data (G_OBJECT (item), "count", count);
  g_signal_connect (check, "toggled", G_CALLBACK (on_toggled), item);
  gtk_list_item_set_child (item, g_object_new (GTK_TYPE_TREE_EXPANDER, "child", box, NULL));
}

static void
bind_row (WeftTypesPanel *self, GtkListItem *item)
{
  GtkTreeListRow *row = gtk_list_item_get_item (item);
  g_autofree char *name = weft_text_line (node_of (row)->name, -1);

  gtk_tree_expander_set_list_row (GTK_TREE_EXPANDER (gtk_list_item_get_child (item)), row);
  g_object_set (g_object_get_data (G_OBJECT (item), "name"), "label", name, "tooltip-text", name,
                NULL);
  gtk_accessible_update_property (g_object_get_data (G_OBJECT (item), "check"),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_ptr_array_add (self->bound_items, item);
  update_row (self, item);
}

static void
unbind_row (WeftTypesPanel *self, GtkListItem *item)
{
  g_ptr_array_remove_fast (self->bound_items, item);
}

static gboolean
is_listed (WeftTypesPanel *self, const WeftTypeNode *node)
{
  if (node->children == NULL)
    return (node->count > 0 || !self->counted || gtk_check_button_get_active (self->unused_button))
           && strcasestr (node->name, gtk_editable_get_text (self->search_entry)) != NULL;

  for (guint i = 0; i < node->children->len; i++)
    if (is_listed (self, node->children->pdata[i]))
      return TRUE;
  return FALSE;
}

static GListModel *
list_children (gpointer item, gpointer self)
{
  const WeftTypeNode *node = item;
  GListStore *store;

  if (node->children == NULL)
    return NULL;
  /* A level with a single channel says nothing. */
  if (node != WEFT_TYPES_PANEL (self)->root && node->children->len == 1
      && WEFT_TYPE_NODE (node->children->pdata[0])->children != NULL)
    node = node->children->pdata[0];

  store = g_list_store_new (WEFT_TYPE_TYPE_NODE);
  for (guint i = 0; i < node->children->len; i++)
    if (is_listed (self, node->children->pdata[i]))
      g_list_store_append (store, node->children->pdata[i]);
  return G_LIST_MODEL (store);
}

static void
relist (WeftTypesPanel *self)
{
  GtkTreeListModel *tree = gtk_tree_list_model_new (list_children (self->root, self), FALSE, TRUE,
                                                    list_children, self, NULL);
  g_autoptr (GtkNoSelection) rows = gtk_no_selection_new (G_LIST_MODEL (tree));

  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (rows));
  gtk_stack_set_visible_child_name (
      self->stack, g_list_model_get_n_items (G_LIST_MODEL (rows)) > 0 ? "list" : "empty");
}

static guint
count_used (const GArray *counts)
{
  guint n = 0;

  for (guint i = 0; counts != NULL && i < counts->len; i++)
    n += g_array_index (counts, guint64, i) > 0;
  return n;
}

/* Does nothing while it is hidden, since a trace may have very many types. */
static void
refresh (WeftTypesPanel *self)
{
  const WeftTrace *trace = weft_session_get_trace (self->session);
  const WeftCatalog *catalog = weft_session_get_catalog (self->session);
  gboolean is_new = self->root == NULL || trace->n_event_types != self->n_event_types;
  guint n_used = count_used (catalog->event_counts);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  if (is_new)
    {
      g_autoptr (WeftTypeNode) earlier = self->root;

      self->root = weft_type_tree_new (trace);
      self->n_event_types = trace->n_event_types;
      if (earlier != NULL)
        weft_type_tree_copy_checks (self->root, earlier);
    }
  if (catalog->complete)
    {
      is_new |= n_used != self->n_used;
      self->counted = TRUE;
      self->n_used = n_used;
      weft_type_tree_take_counts (self->root, catalog);
    }
  if (is_new)
    relist (self);
  if (is_new && self->written_filter != NULL)
    write_filter (self);
  update_rows (self);
}

static void
weft_types_panel_finalize (GObject *object)
{
  WeftTypesPanel *self = WEFT_TYPES_PANEL (object);

  g_clear_object (&self->root);
  g_ptr_array_unref (self->bound_items);
  g_free (self->typed_filter);
  g_free (self->written_filter);
  g_object_unref (self->session);
  G_OBJECT_CLASS (weft_types_panel_parent_class)->finalize (object);
}

static void
weft_types_panel_class_init (WeftTypesPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_types_panel_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-types-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftTypesPanel, search_entry);
  gtk_widget_class_bind_template_child (widget_class, WeftTypesPanel, unused_button);
  gtk_widget_class_bind_template_child (widget_class, WeftTypesPanel, stack);
  gtk_widget_class_bind_template_child (widget_class, WeftTypesPanel, list);
  gtk_widget_class_bind_template_callback (widget_class, setup_row);
  gtk_widget_class_bind_template_callback (widget_class, bind_row);
  gtk_widget_class_bind_template_callback (widget_class, unbind_row);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
  gtk_widget_class_bind_template_callback (widget_class, check_all);
  gtk_widget_class_bind_template_callback (widget_class, check_none);
  gtk_widget_class_bind_template_callback (widget_class, relist);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
}

static void
weft_types_panel_init (WeftTypesPanel *self)
{
  self->bound_items = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
weft_types_panel_new (WeftSession *session)
{
  WeftTypesPanel *self = g_object_new (WEFT_TYPE_TYPES_PANEL, NULL);

  self->session = g_object_ref (session);
  weft_watch (session, "catalog-changed", refresh, self);
  weft_watch (weft_session_get_filter (session), "changed", on_filter_changed, self);
  return GTK_WIDGET (self);
}
