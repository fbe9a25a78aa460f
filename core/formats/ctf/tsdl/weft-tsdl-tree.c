#include "core/formats/ctf/tsdl/weft-tsdl-tree.h"

#include <string.h>

#define CHUNK_BYTES 65536

void
weft_tsdl_tree_init (WeftTsdlTree *self, WeftCtfMetadata *metadata, WeftSchema *schema)
{
  *self = (WeftTsdlTree){ .metadata = metadata,
                          .schema = schema,
                          .chunks = g_ptr_array_new_with_free_func (g_free),
                          .chunk_used = CHUNK_BYTES,
                          .scratch = g_string_new (NULL) };
}

void
weft_tsdl_tree_clear (WeftTsdlTree *self)
{
  g_ptr_array_unref (self->chunks);
  g_string_free (self->scratch, TRUE);
}

gpointer
weft_tsdl_tree_copy (WeftTsdlTree *self, gconstpointer node, gsize size)
{
  gsize room = (size + sizeof (guint64) - 1) / sizeof (guint64) * sizeof (guint64);
  guint8 *copy;

  if (self->chunk_used + room > CHUNK_BYTES)
    {
      g_ptr_array_add (self->chunks, g_malloc (CHUNK_BYTES));
      self->chunk_used = 0;
    }
  copy = (guint8 *) g_ptr_array_index (self->chunks, self->chunks->len - 1) + self->chunk_used;
  self->chunk_used += room;
  return memcpy (copy, node, size);
}

WeftTsdlList
weft_tsdl_list_append (WeftTsdlList list, gpointer node)
{
  if (list.first == NULL)
    return (WeftTsdlList){ node, node };

  memcpy (list.last, &node, sizeof node);
  return (WeftTsdlList){ list.first, node };
}

WeftTsdlList
weft_tsdl_list_prepend (WeftTsdlList list, gpointer node)
{
  memcpy (node, &list.first, sizeof node);
  return (WeftTsdlList){ node, list.first != NULL ? list.last : node };
}

const char *
weft_tsdl_tree_join (WeftTsdlTree *self, const WeftTsdlWord *words, char separator)
{
  if (words->next == NULL)
    return words->text;

  g_string_assign (self->scratch, words->text);
  while ((words = words->next) != NULL)
    g_string_append (g_string_append_c (self->scratch, separator), words->text);
  return weft_schema_intern (self->schema, self->scratch->str);
}

static guint32
take_digits (const char **text, const char *end, int base, guint max_digits)
{
  guint32 value = 0;

  for (; max_digits > 0 && *text < end; max_digits--, ++*text)
    {
      int digit = g_ascii_xdigit_value (**text);

      if (digit < 0 || digit >= base)
        break;
      value = value * base + digit;
    }
  return value;
}

/* `text` is just after the backslash. Returns the end of the escape. */
static const char *
append_escape (GString *out, const char *text, const char *end)
{
  static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
  const char *letter = strchr (letters, *text);
  char kind = *text++;

  if (kind >= '0' && kind <= '7')
    {
      text--;
      g_string_append_c (out, (char) take_digits (&text, end, 8, 3));
    }
  else if (kind == 'x')
    g_string_append_c (out, (char) take_digits (&text, end, 16, 3));
  else if (kind == 'u' || kind == 'U')
    {
      gunichar character = take_digits (&text, end, 16, kind == 'u' ? 4 : 8);

      g_string_append_unichar (out, g_unichar_validate (character) ? character : 0xfffd);
    }
  else
    g_string_append_c (out, letter != NULL ? controls[letter - letters] : kind);
  return text;
}

const char *
weft_tsdl_tree_unescape (WeftTsdlTree *self, const char *text, gsize length)
{
  const char *end = text + length;
  g_autofree char *valid = NULL;

  g_string_truncate (self->scratch, 0);
  while (text < end)
    if (*text == '\\')
      text = append_escape (self->scratch, text + 1, end);
    else
      g_string_append_c (self->scratch, *text++);

  valid = g_utf8_make_valid (self->scratch->str, -1);
  return weft_schema_intern (self->schema, valid);
}
