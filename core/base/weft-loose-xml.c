#include "core/base/weft-loose-xml.h"

#include <string.h>

WeftXml *
weft_xml_new (WeftXmlKind kind, const char *text)
{
  WeftXml *self = g_new0 (WeftXml, 1);

  self->kind = kind;
  self->text = g_strdup (text);
  if (kind == WEFT_XML_ELEMENT)
    {
      self->attributes = g_ptr_array_new_with_free_func (g_free);
      self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_xml_free);
    }
  return self;
}

WeftXml *
weft_xml_copy (const WeftXml *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  WeftXml *copy = weft_xml_new (self->kind, self->text);

  if (self->kind != WEFT_XML_ELEMENT)
    return copy;
  for (guint i = 0; i < self->attributes->len; i++)
    g_ptr_array_add (copy->attributes, g_strdup (self->attributes->pdata[i]));
  for (guint i = 0; i < self->children->len; i++)
    g_ptr_array_add (copy->children, weft_xml_copy (weft_xml_child (self, i)));
  return copy;
}

void
weft_xml_free (WeftXml *self)
{
  g_clear_pointer (&self->attributes, g_ptr_array_unref);
  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_free (self->text);
  g_free (self);
}

gboolean
weft_xml_is (const WeftXml *self, const char *name)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->kind == WEFT_XML_ELEMENT && g_strcmp0 (self->text, name) == 0;
}

WeftXml *
weft_xml_find_child (const WeftXml *self, const char *name)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->children->len; i++)
    if (weft_xml_is (weft_xml_child (self, i), name))
      return weft_xml_child (self, i);
  return NULL;
}

/* The number of names and values if there is none. */
static guint
find_attribute (const WeftXml *self, const char *attribute)
{
  guint i = 0;

  while (i < self->attributes->len && strcmp (self->attributes->pdata[i], attribute) != 0)
    i += 2;
  return i;
}

const char *
weft_xml_get (const WeftXml *self, const char *attribute)
{
  g_return_val_if_fail (self != NULL, NULL);

  guint i = find_attribute (self, attribute);

  return i < self->attributes->len ? self->attributes->pdata[i + 1] : NULL;
}

void
weft_xml_set (WeftXml *self, const char *attribute, const char *value)
{
  g_return_if_fail (self != NULL);

  guint i = find_attribute (self, attribute);
  char *copy = g_strdup (value);

  if (i < self->attributes->len)
    g_ptr_array_remove_range (self->attributes, i, 2);
  if (copy != NULL)
    {
      g_ptr_array_insert (self->attributes, (int) i, g_strdup (attribute));
      g_ptr_array_insert (self->attributes, (int) i + 1, copy);
    }
}

char *
weft_xml_get_text (const WeftXml *self)
{
  GString *text = g_string_new (NULL);

  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->children->len; i++)
    if (weft_xml_child (self, i)->kind == WEFT_XML_TEXT)
      g_string_append (text, weft_xml_child (self, i)->text);
  return g_strstrip (g_string_free (text, FALSE));
}

void
weft_xml_set_text (WeftXml *self, const char *text)
{
  g_return_if_fail (self != NULL);

  for (guint i = self->children->len; i-- > 0;)
    if (weft_xml_child (self, i)->kind == WEFT_XML_TEXT)
      g_ptr_array_remove_index (self->children, i);
  if (*text != '\0')
    g_ptr_array_insert (self->children, 0, weft_xml_new (WEFT_XML_TEXT, text));
}

static void
write_escaped (GString *out, const char *text, gboolean in_attribute)
{
  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);
      gboolean is_layout = c == '\n' || c == '\t';

      if (c == '<')
        g_string_append (out, "&lt;");
      else if (c == '>')
        g_string_append (out, "&gt;");
      else if (c == '&')
        g_string_append (out, "&amp;");
      else if (c == '"' && in_attribute)
        g_string_append (out, "&quot;");
      else if (c == '\r' || (is_layout && in_attribute))
        g_string_append_printf (out, "&#%u;", c);
      else if (c < ' ' && !is_layout)
        g_string_append_unichar (out, 0x2400 + c);
      else
        g_string_append_unichar (out, c == 0xfffe || c == 0xffff ? 0xfffd : c);
    }
}

static void
write_element (const WeftXml *self, GString *out)
{
  g_string_append_printf (out, "<%s", self->text);
  for (guint i = 0; i < self->attributes->len; i += 2)
    {
      g_string_append_printf (out, " %s=\"", (const char *) self->attributes->pdata[i]);
      write_escaped (out, self->attributes->pdata[i + 1], TRUE);
      g_string_append_c (out, '"');
    }
  g_string_append (out, self->children->len > 0 ? ">" : "/>");
  for (guint i = 0; i < self->children->len; i++)
    weft_xml_write (weft_xml_child (self, i), out);
  if (self->children->len > 0)
    g_string_append_printf (out, "</%s>", self->text);
}

void
weft_xml_write (const WeftXml *self, GString *out)
{
  g_return_if_fail (self != NULL);

  if (self->kind == WEFT_XML_TEXT)
    write_escaped (out, self->text, FALSE);
  else if (self->kind == WEFT_XML_VERBATIM)
    g_string_append (out, self->text);
  else if (self->text != NULL)
    write_element (self, out);
  else
    for (guint i = 0; i < self->children->len; i++)
      weft_xml_write (weft_xml_child (self, i), out);
}
