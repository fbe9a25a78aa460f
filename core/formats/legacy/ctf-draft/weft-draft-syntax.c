#include "core/formats/legacy/ctf-draft/weft-draft-syntax.h"

#include "core/base/weft-error.h"
#include "weft-draft-parser.h"
/* The scanner's header needs the parser's types. */
#include "weft-draft-scanner.h"

static void
node_free (gpointer data)
{
  WeftDraftNode *node = data;

  g_clear_pointer (&node->elements, g_ptr_array_unref);
  g_clear_pointer (&node->attributes, g_hash_table_unref);
  g_free (node);
}

WeftDraftSyntax *
weft_draft_syntax_parse (const GString *text, const char *file)
{
  WeftDraftSyntax *self = g_new0 (WeftDraftSyntax, 1);
  yyscan_t scanner;

  self->file = g_strdup (file);
  self->declarations = g_ptr_array_new ();
  self->nodes = g_ptr_array_new_with_free_func (node_free);
  self->strings = g_string_chunk_new (4096);
  self->line = 1;

  weft_draft_lex_init_extra (self, &scanner);
  weft_draft__scan_bytes (text->str, (int) text->len, scanner);
  weft_draft_parse (scanner, self);
  weft_draft_lex_destroy (scanner);
  return self;
}

void
weft_draft_syntax_free (WeftDraftSyntax *self)
{
  g_free (self->file);
  g_ptr_array_unref (self->declarations);
  g_ptr_array_unref (self->nodes);
  g_string_chunk_free (self->strings);
  g_clear_error (&self->error);
  g_free (self);
}

gpointer
weft_draft_fail (const WeftDraftSyntax *self, guint line, GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_prefixed_error (
      error, g_error_new_valist (WEFT_ERROR, WEFT_ERROR_METADATA, format, arguments),
      "%s:%u: ", self->file, line);
  va_end (arguments);
  return NULL;
}

WeftDraftNode *
weft_draft_syntax_add_node (WeftDraftSyntax *self, WeftDraftKind kind)
{
  WeftDraftNode *node = g_new0 (WeftDraftNode, 1);

  node->kind = kind;
  node->line = self->line;
  if (kind == WEFT_DRAFT_LIST)
    node->elements = g_ptr_array_new ();
  if (kind == WEFT_DRAFT_BLOCK)
    node->attributes = g_hash_table_new (g_str_hash, g_str_equal);
  g_ptr_array_add (self->nodes, node);
  return node;
}

WeftDraftNode *
weft_draft_syntax_add_text (WeftDraftSyntax *self, const char *text)
{
  WeftDraftNode *node = weft_draft_syntax_add_node (self, WEFT_DRAFT_TEXT);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  node->text = g_string_chunk_insert_const (self->strings, valid);
  return node;
}

const WeftDraftNode *
weft_draft_node_get (const WeftDraftNode *node, const char *attribute)
{
  return node != NULL && node->kind == WEFT_DRAFT_BLOCK
             ? g_hash_table_lookup (node->attributes, attribute)
             : NULL;
}

const char *
weft_draft_node_text (const WeftDraftNode *node)
{
  return node != NULL && node->kind == WEFT_DRAFT_TEXT ? node->text : NULL;
}

static gboolean
differs_from (gpointer attribute, gpointer value, gpointer other)
{
  return !weft_draft_node_equal (value, weft_draft_node_get (other, attribute));
}

gboolean
weft_draft_node_equal (const WeftDraftNode *a, const WeftDraftNode *b)
{
  if (b == NULL || a->kind != b->kind || a->number != b->number
      || g_strcmp0 (a->text, b->text) != 0)
    return FALSE;
  if (a->kind == WEFT_DRAFT_BLOCK)
    return g_hash_table_size (a->attributes) == g_hash_table_size (b->attributes)
           && g_hash_table_find (a->attributes, differs_from, (gpointer) b) == NULL;
  if (a->kind != WEFT_DRAFT_LIST)
    return TRUE;

  for (guint i = 0; i < a->elements->len && i < b->elements->len; i++)
    if (!weft_draft_node_equal (a->elements->pdata[i], b->elements->pdata[i]))
      return FALSE;
  return a->elements->len == b->elements->len;
}
