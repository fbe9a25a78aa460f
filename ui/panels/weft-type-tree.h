/* The event types of a trace as a tree of sources, channels and types, each of which can be
 * checked. For the main thread. */
#pragma once

#include <gio/gio.h>

#include "core/state/weft-catalog.h"
#include "core/trace/weft-trace.h"

#define WEFT_TYPE_TYPE_NODE (weft_type_node_get_type ())
G_DECLARE_FINAL_TYPE (WeftTypeNode, weft_type_node, WEFT, TYPE_NODE, GObject)

struct _WeftTypeNode
{
  GObject parent_instance;
  char *name;
  GPtrArray *children; /* by name; NULL for a type */
  guint event_type;    /* of a type: its number in the trace */
  guint64 count;
  guint n_types; /* at or below it */
  guint n_checked;
};

/* The root, whose children are the sources. All is checked. */
WeftTypeNode *weft_type_tree_new (const WeftTrace *trace);
void weft_type_tree_take_counts (WeftTypeNode *root, const WeftCatalog *catalog);
/* Checks or unchecks all types at or below `node`. */
void weft_type_tree_check (WeftTypeNode *root, WeftTypeNode *node, gboolean checked);
/* Unchecks the types that are unchecked in the tree of an earlier form of the trace. */
void weft_type_tree_copy_checks (WeftTypeNode *root, const WeftTypeNode *earlier);
/* A filter clause for the checked types; NULL if that is all. */
char *weft_type_tree_dup_clause (const WeftTypeNode *root);
