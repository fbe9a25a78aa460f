#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-loose-xml.h"

/* A nested type takes two elements, and the facility and event are around them. */
#define MAX_DEPTH (2 * WEFT_MAX_NESTING + 8)
#define MAX_ATTRIBUTES 256
#define SPACE " \t\n"

typedef struct
{
  const char *name;
  gboolean is_description; /* the dialect */
  const char *at;
  guint line;
  GPtrArray *open; /* the document, and the elements that are not closed yet */
  GError **error;
} Parser;

G_GNUC_PRINTF (3, 4) static gboolean fail (Parser *self, guint line, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (self->error, WEFT_ERROR, WEFT_ERROR_METADATA, "%s:%u: %s", self->name, line, cause);
  return FALSE;
}

static void
advance (Parser *self, gsize length)
{
  for (; length > 0; length--)
    self->line += *self->at++ == '\n';
}

static gboolean
looks_at (const Parser *self, const char *prefix)
{
  return strncmp (self->at, prefix, strlen (prefix)) == 0;
}

static WeftXml *
innermost (const Parser *self)
{
  return g_ptr_array_index (self->open, self->open->len - 1);
}

static WeftXml *
add_node (Parser *self, WeftXmlKind kind, char *text)
{
  WeftXml *node = weft_xml_new (kind, NULL);

  node->text = text;
  node->line = self->line;
  g_ptr_array_add (innermost (self)->children, node);
  return node;
}

static gsize
measure_name (const char *text)
{
  const char *at = text;

  while (g_unichar_isalpha (g_utf8_get_char (at)) || *at == '_'
         || (at > text && (g_ascii_isdigit (*at) || *at == '-' || *at == '.' || *at == ':')))
    at = g_utf8_next_char (at);
  return at - text;
}

/* The character that `name` stands for between "&" and ";", or 0. */
static gunichar
resolve_reference (const char *name)
{
  static const char *const names[] = { "lt", "gt", "amp", "quot", "apos" };
  gboolean is_hex = name[0] == '#' && g_ascii_tolower (name[1]) == 'x';
  guint64 code;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (strcmp (name, names[i]) == 0)
      return "<>&\"'"[i];
  if (name[0] == '#'
      && g_ascii_string_to_unsigned (name + 1 + is_hex, is_hex ? 16 : 10, 1, 0x10ffff, &code, NULL)
      && g_unichar_validate (code))
    return code;
  return 0;
}

static char *
unescape (const char *text, gsize length)
{
  GString *out = g_string_sized_new (length);

  for (gsize i = 0; i < length; i++)
    {
      const char *end = text[i] == '&' ? memchr (text + i, ';', MIN (length - i, 16)) : NULL;
      g_autofree char *name = end != NULL ? g_strndup (text + i + 1, end - text - i - 1) : NULL;
      gunichar c = name != NULL ? resolve_reference (name) : 0;

      if (c == 0)
        g_string_append_c (out, text[i]);
      else
        {
          g_string_append_unichar (out, c);
          i = end - text;
        }
    }
  return g_string_free (out, FALSE);
}

static gboolean
starts_markup (const Parser *self, const char *at)
{
  if (self->is_description && at[0] == '/')
    return at[1] == '*' || at[1] == '/';
  return at[0] == '<'
         && (at[1] == '!' || at[1] == '?' || measure_name (at + 1 + (at[1] == '/')) > 0);
}

static void
parse_text (Parser *self)
{
  gsize length = 1;

  while (self->at[length] != '\0' && !starts_markup (self, self->at + length))
    length++;
  add_node (self, WEFT_XML_TEXT, unescape (self->at, length));
  advance (self, length);
}

/* strstr() would do, but for sanitizers, under which it measures all of the text on each call. */
static const char *
find (const char *text, const char *sought)
{
  gsize length = strlen (sought);

  for (; *text != '\0'; text++)
    if (*text == *sought && strncmp (text, sought, length) == 0)
      return text;
  return NULL;
}

static gboolean
parse_bracketed (Parser *self, const char *opening, const char *closing)
{
  const char *content = self->at + strlen (opening);
  const char *end = find (content, closing);

  if (end == NULL)
    return fail (self, self->line, _ ("“%s” is never closed"), opening);

  if (strcmp (closing, "]]>") == 0)
    add_node (self, WEFT_XML_TEXT, g_strndup (content, end - content));
  else
    add_node (self, WEFT_XML_VERBATIM, g_strndup (self->at, end + strlen (closing) - self->at));
  advance (self, end + strlen (closing) - self->at);
  return TRUE;
}

/* Returns NULL on failure. */
static char *
parse_value (Parser *self)
{
  gboolean is_quoted = *self->at == '"' || *self->at == '\'';
  const char *start = self->at + is_quoted;
  const char *end = start;

  if (!is_quoted)
    while (strchr (SPACE ">", *end) == NULL && strncmp (end, "/>", 2) != 0)
      end++;
  else if ((end = find (start, *self->at == '"' ? "\"" : "'")) == NULL)
    {
      fail (self, self->line, _ ("a quoted value is never closed"));
      return NULL;
    }
  advance (self, end + is_quoted - self->at);
  return unescape (start, end - start);
}

static void
skip_space (Parser *self)
{
  advance (self, strspn (self->at, SPACE));
}

static gboolean
parse_attribute (Parser *self, WeftXml *element)
{
  gsize length = measure_name (self->at);
  g_autofree char *name = g_strndup (self->at, length);
  g_autofree char *value = NULL;

  if (length == 0)
    return fail (self, self->line, _ ("the tag <%s> lacks its “>”, or a value in it needs quotes"),
                 element->text);
  if (element->attributes->len >= 2 * MAX_ATTRIBUTES)
    return fail (self, self->line, _ ("<%s> has more than %d attributes"), element->text,
                 MAX_ATTRIBUTES);

  advance (self, length);
  skip_space (self);
  if (*self->at == '=')
    {
      advance (self, 1);
      skip_space (self);
      if ((value = parse_value (self)) == NULL)
        return FALSE;
    }
  if (weft_xml_get (element, name) == NULL)
    weft_xml_set (element, name, value != NULL ? value : "");
  return TRUE;
}

static gboolean
is_childless (const Parser *self, const char *name)
{
  static const char *const names[] = { "int", "uint", "float", "string", "typeref", "label", NULL };

  return self->is_description && g_strv_contains (names, name);
}

/* It is free text, and either form of the tag ends it. */
static gboolean
skip_description (Parser *self)
{
  guint line = self->line;

  while (*self->at != '\0' && !looks_at (self, "</description>")
         && !looks_at (self, "<description>"))
    advance (self, 1);
  if (*self->at == '\0')
    return fail (self, line, _ ("“%s” is never closed"), "<description>");
  advance (self, strcspn (self->at, ">") + 1);
  return TRUE;
}

static gboolean
parse_start_tag (Parser *self)
{
  gsize length = measure_name (self->at + 1);
  WeftXml *element = add_node (self, WEFT_XML_ELEMENT, g_strndup (self->at + 1, length));
  gboolean is_empty;

  advance (self, 1 + length);
  for (skip_space (self); *self->at != '>' && !looks_at (self, "/>"); skip_space (self))
    if (!parse_attribute (self, element))
      {
        g_ptr_array_set_size (innermost (self)->children,
                              (int) innermost (self)->children->len - 1);
        return FALSE;
      }
  is_empty = *self->at == '/';
  advance (self, 1 + is_empty);

  if (is_empty || is_childless (self, element->text))
    return TRUE;
  if (self->is_description && weft_xml_is (element, "description"))
    return skip_description (self);
  if (self->open->len > MAX_DEPTH)
    return fail (self, self->line, _ ("elements are nested more than %d deep"), MAX_DEPTH);
  g_ptr_array_add (self->open, element);
  return TRUE;
}

static gboolean
parse_end_tag (Parser *self)
{
  g_autofree char *name = g_strndup (self->at + 2, measure_name (self->at + 2));
  guint depth = self->open->len - 1;

  advance (self, 2 + strlen (name));
  skip_space (self);
  if (*self->at != '>')
    return fail (self, self->line, _ ("the tag </%s> lacks its “>”"), name);
  advance (self, 1);
  if (is_childless (self, name))
    return TRUE;

  if (!self->is_description && !weft_xml_is (innermost (self), name))
    return depth == 0 ? fail (self, self->line, _ ("</%s> closes nothing"), name)
                      : fail (self, self->line, _ ("</%s> comes before <%s> of line %u is closed"),
                              name, innermost (self)->text, innermost (self)->line);

  /* A tag that matches no open element closes the innermost. */
  while (depth > 0 && !weft_xml_is (g_ptr_array_index (self->open, depth), name))
    depth--;
  g_ptr_array_set_size (self->open, (int) (depth > 0 ? depth : MAX (self->open->len - 1, 1)));
  return TRUE;
}

static gboolean
parse_next (Parser *self)
{
  static const char *const brackets[][2] = {
    { "<!--", "-->" }, { "<![CDATA[", "]]>" }, { "<!", ">" }, { "<?", "?>" }, { "/*", "*/" },
  };

  if (!starts_markup (self, self->at))
    {
      parse_text (self);
      return TRUE;
    }
  if (looks_at (self, "//"))
    {
      advance (self, strcspn (self->at, "\n"));
      return TRUE;
    }
  for (guint i = 0; i < G_N_ELEMENTS (brackets); i++)
    if (looks_at (self, brackets[i][0]))
      return parse_bracketed (self, brackets[i][0], brackets[i][1]);
  return looks_at (self, "</") ? parse_end_tag (self) : parse_start_tag (self);
}

WeftXml *
weft_xml_parse (const GString *text, const char *name, WeftXmlDialect dialect, GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftXml *document = weft_xml_new (WEFT_XML_ELEMENT, NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  Parser self = { name, dialect == WEFT_XML_EVENT_DESCRIPTIONS, text->str, 1, open, error };

  g_ptr_array_add (open, document);
  while (*self.at != '\0')
    if (!parse_next (&self))
      return document;

  if (self.at < text->str + text->len)
    fail (&self, self.line, _ ("a zero byte shows that this is not text"));
  else if (open->len > 1)
    fail (&self, innermost (&self)->line, _ ("<%s> is never closed"), innermost (&self)->text);
  return document;
}
