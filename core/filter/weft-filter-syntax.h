/* A filter as it was written, before any trace gives it meaning. Private to the filter. */
#pragma once

#include "core/filter/weft-field-path.h"
#include "core/filter/weft-literal.h"

typedef enum
{
  WEFT_NAME_EVENT,
  WEFT_NAME_TRACE,
  WEFT_NAME_CHANNEL,
  WEFT_NAME_CPU,
  WEFT_NAME_TIME,
  WEFT_NAME_TID,
  WEFT_NAME_PID,
  WEFT_NAME_COMM,
  WEFT_NAME_FIELD,
} WeftFilterName;

/* The built-in names, by WeftFilterName; NULL for a field. */
extern const char *const weft_filter_names[];
WeftFilterName weft_filter_name_parse (const char *name);

typedef enum
{
  WEFT_NODE_AND,
  WEFT_NODE_OR,
  WEFT_NODE_NOT,
  WEFT_NODE_TEST, /* `name`, masked if there is a `mask`, stands in `relation` to any of `values` */
  WEFT_NODE_SEARCH, /* the one of `values` occurs in the event's name or text */
} WeftNodeKind;

typedef struct
{
  WeftNodeKind kind;
  guint depth;
  GPtrArray *children;
  WeftLiteral *name;
  WeftLiteral *mask;
  WeftRelation relation;
  GPtrArray *values; /* WeftLiteral; a mask without any tests for a set bit */

  /* Set when the filter is bound to a trace. */
  WeftFilterName subject;
  WeftFieldPath *path;
} WeftNode;

/* Owns its nodes and literals. */
typedef struct
{
  char *text;
  WeftNode *root; /* NULL if the text is blank */
  GPtrArray *nodes;
  GPtrArray *literals;

  /* The first mistake. Offsets are in bytes. */
  char *mistake;
  guint mistake_offset;

  /* For the lexer. */
  guint token_offset;
  guint next_offset;
  gboolean after_time; /* the latest token was the word "time" */
} WeftSyntax;

/* Sets `root`, or else `mistake`. `self` starts zeroed. */
gboolean weft_syntax_parse (WeftSyntax *self, const char *text);
void weft_syntax_clear (WeftSyntax *self);
/* Returns FALSE. */
gboolean weft_syntax_fail (WeftSyntax *self, guint offset, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* For the lexer and the parser. */
void weft_syntax_run_parser (WeftSyntax *self);
WeftLiteral *
weft_syntax_add_literal (WeftSyntax *self, const char *text, gsize length, gboolean quoted);
WeftNode *weft_syntax_add_node (WeftSyntax *self, WeftNodeKind kind, WeftLiteral *name);
/* `second` is NULL for a negation. Gives NULL if the result nests too deeply. */
WeftNode *
weft_syntax_combine (WeftSyntax *self, WeftNodeKind kind, WeftNode *first, WeftNode *second);
WeftNode *weft_node_compare (WeftNode *node, WeftRelation relation, WeftLiteral *value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftSyntax, weft_syntax_clear)
