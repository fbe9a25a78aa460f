/* The meaning of one comparison or search in a filter. Private to the filter. */
#pragma once

#include "core/filter/weft-filter-syntax.h"

/* Resolves the node's name and prepares its values; or sets the syntax's mistake. */
gboolean weft_node_bind (WeftNode *node, WeftSyntax *syntax, const WeftTrace *trace);

/* For a bound node. `type` gives the labels, and may be NULL. */
gboolean weft_node_test_integer (const WeftNode *node, const WeftType *type, WeftWide value);
gboolean weft_node_test_text (const WeftNode *node, const char *text, gsize length);
/* `value` may be NULL. */
gboolean weft_node_test_value (const WeftNode *node, const WeftValue *value);

/* For a search: whether a value of `type`, which may be NULL, can hold a match. */
gboolean weft_node_may_find_in (const WeftNode *node, const WeftType *type);
gboolean weft_node_finds_in (const WeftNode *node, const WeftValue *value);

static inline const WeftLiteral *
weft_node_value (const WeftNode *node, guint index)
{
  return g_ptr_array_index (node->values, index);
}

static inline gboolean
weft_type_is_text (const WeftType *type)
{
  return type->kind == WEFT_TYPE_STRING || type->kind == WEFT_TYPE_TEXT;
}

static inline WeftWide
weft_type_widen (const WeftType *type, guint64 bits)
{
  return type->is_signed ? (WeftWide) (gint64) bits : (WeftWide) bits;
}
