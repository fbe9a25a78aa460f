/* The metadata language of the CTF draft of 2010, as a tree. No word is reserved in it, so what
 * the words mean is left to weft-draft-schema.c. */
#pragma once

#include <glib.h>

typedef enum
{
  WEFT_DRAFT_NUMBER,
  WEFT_DRAFT_TEXT, /* a name or a string */
  WEFT_DRAFT_LIST,
  WEFT_DRAFT_BLOCK,
} WeftDraftKind;

typedef struct
{
  WeftDraftKind kind;
  guint line;
  guint64 number; /* two's complement */
  /* Also the word before a block at the top level, and its name if it has one. */
  const char *text;
  const char *name;
  GPtrArray *elements;    /* of a list */
  GHashTable *attributes; /* of a block, by name; the last of a name counts */
} WeftDraftNode;

/* Owns all its nodes and strings. */
typedef struct
{
  char *file;
  GPtrArray *declarations;
  GError *error;       /* the declarations are those before it */
  gboolean ends_early; /* the error is that the text ends */

  /* Private. */
  guint line;
  guint depth;
  GPtrArray *nodes;
  GStringChunk *strings;
} WeftDraftSyntax;

WeftDraftSyntax *weft_draft_syntax_parse (const GString *text, const char *file);
void weft_draft_syntax_free (WeftDraftSyntax *self);

/* Sets an error that names the file and the line. Returns NULL. */
gpointer
weft_draft_fail (const WeftDraftSyntax *self, guint line, GError **error, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* NULL if `node` is NULL, is no block, or has no such attribute. */
const WeftDraftNode *weft_draft_node_get (const WeftDraftNode *node, const char *attribute);
/* NULL if `node` is NULL or no text. */
const char *weft_draft_node_text (const WeftDraftNode *node);
gboolean weft_draft_node_equal (const WeftDraftNode *a, const WeftDraftNode *b);

/* For the scanner and the parser. */
WeftDraftNode *weft_draft_syntax_add_node (WeftDraftSyntax *self, WeftDraftKind kind);
WeftDraftNode *weft_draft_syntax_add_text (WeftDraftSyntax *self, const char *text);
/* Only the first error is kept. */
#define weft_draft_syntax_fail(self, ...)                                                          \
  weft_draft_fail (self, (self)->line, (self)->error == NULL ? &(self)->error : NULL, __VA_ARGS__)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftDraftSyntax, weft_draft_syntax_free)
