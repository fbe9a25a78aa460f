#include "ui/panels/weft-type-tree.h"

#include "core/filter/weft-filter-text.h"

G_DEFINE_FINAL_TYPE (WeftTypeNode, weft_type_node, G_TYPE_OBJECT)

static void
weft_type_node_finalize (GObject *object)
{
  WeftTypeNode *self = WEFT_TYPE_NODE (object);

  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_free (self->name);
  G_OBJECT_CLASS (weft_type_node_parent_class)->finalize (object);
}

static void
weft_type_node_class_init (WeftTypeNodeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_type_node_finalize;
}

static void
weft_type_node_init (WeftTypeNode *self)
{
}

static WeftTypeNode *
add_node (WeftTypeNode *parent, const char *name, gboolean is_type)
{
  WeftTypeNode *node = g_object_new (WEFT_TYPE_TYPE_NODE, NULL);

  node->name = g_strdup (name);
  node->n_types = node->n_checked = is_type;
  node->children = is_type ? NULL : g_ptr_array_new_with_free_func (g_object_unref);
  if (parent != NULL)
    g_ptr_array_add (parent->children, node);
  return node;
}

static int
compare_nodes (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(WeftTypeNode *const *) a)->name, (*(WeftTypeNode *const *) b)->name);
}

static void
add_up (WeftTypeNode *node)
{
  if (node->children == NULL)
    return;

  node->count = node->n_types = node->n_checked = 0;
  for (guint i = 0; i < node->children->len; i++)
    {
      WeftTypeNode *child = node->children->pdata[i];

      add_up (child);
      node->count += child->count;
      node->n_types += child->n_types;
      node->n_checked += child->n_checked;
    }
}

WeftTypeNode *
weft_type_tree_new (const WeftTrace *trace)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  WeftTypeNode *root = add_node (NULL, "", FALSE);

  for (guint i = 0; i < trace->sources->len; i++)
    add_node (root, weft_trace_source (trace, i)->name, FALSE);

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      WeftTypeNode *channel;

      if (!g_hash_table_add (
              seen, g_strdup_printf ("%u/%u", stream->source->index, stream->class->index)))
        continue;

      channel = add_node (root->children->pdata[stream->source->index], stream->channel, FALSE);
      for (guint j = 0; j < stream->class->event_classes->len; j++)
        {
          const WeftEventClass *class = stream->class->event_classes->pdata[j];

          add_node (channel, class->name, TRUE)->event_type =
              stream->source->first_event_type + class->index;
        }
      g_ptr_array_sort (channel->children, compare_nodes);
    }
  add_up (root);
  return root;
}

static void
take_counts (WeftTypeNode *node, const GArray *counts)
{
  if (node->children == NULL)
    node->count = counts != NULL && node->event_type < counts->len
                      ? g_array_index (counts, guint64, node->event_type)
                      : 0;
  for (guint i = 0; node->children != NULL && i < node->children->len; i++)
    take_counts (node->children->pdata[i], counts);
}

void
weft_type_tree_take_counts (WeftTypeNode *root, const WeftCatalog *catalog)
{
  take_counts (root, catalog->event_counts);
  add_up (root);
}

static void
check (WeftTypeNode *node, gboolean checked)
{
  node->n_checked = checked ? node->n_types : 0;
  for (guint i = 0; node->children != NULL && i < node->children->len; i++)
    check (node->children->pdata[i], checked);
}

void
weft_type_tree_check (WeftTypeNode *root, WeftTypeNode *node, gboolean checked)
{
  check (node, checked);
  add_up (root);
}

static void
copy_checks (WeftTypeNode *node, const WeftTypeNode *earlier)
{
  if (earlier->n_checked == earlier->n_types)
    return;
  if (node->children == NULL)
    node->n_checked = 0;
  for (guint i = 0; node->children != NULL && i < node->children->len; i++)
    for (guint j = 0; j < earlier->children->len; j++)
      if (compare_nodes (node->children->pdata + i, earlier->children->pdata + j) == 0)
        copy_checks (node->children->pdata[i], earlier->children->pdata[j]);
}

void
weft_type_tree_copy_checks (WeftTypeNode *root, const WeftTypeNode *earlier)
{
  copy_checks (root, earlier);
  add_up (root);
}

static gboolean
is_all (const WeftTypeNode *node, gboolean checked)
{
  return node->n_checked == (checked ? node->n_types : 0);
}

/* A clause for the types below `node` that are `checked`, of which there must be some. It names a
 * source or a channel only if there are several. */
static char *
describe (const WeftTypeNode *node, guint depth, gboolean checked)
{
  static const char *const keys[] = { "trace", "channel", "event" };
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) clauses = NULL;

  for (guint i = 0; i < node->children->len; i++)
    {
      const WeftTypeNode *child = node->children->pdata[i];
      g_autofree char *own = NULL;
      g_autofree char *within = NULL;
      g_autofree char *both = NULL;

      if (is_all (child, !checked))
        continue;
      if (!is_all (child, checked))
        within = describe (child, depth + 1, checked);
      if (within != NULL && node->children->len == 1)
        return g_steal_pointer (&within);

      own = weft_filter_clause_for_text (keys[depth], child->name, -1);
      both = within != NULL ? weft_filter_keep_only (own, within) : NULL;
      g_strv_builder_add (builder, both != NULL ? both : own);
    }
  clauses = g_strv_builder_end (builder);
  return g_strjoinv (" || ", clauses);
}

char *
weft_type_tree_dup_clause (const WeftTypeNode *root)
{
  g_autofree char *kept = NULL;
  g_autofree char *dropped = NULL;

  if (is_all (root, TRUE))
    return NULL;

  dropped = describe (root, 0, FALSE);
  kept = root->n_checked > 0 ? describe (root, 0, TRUE) : NULL;
  return kept != NULL && strlen (kept) <= strlen (dropped) ? g_steal_pointer (&kept)
                                                           : weft_filter_exclude (NULL, dropped);
}
