/* The XML of the Linux Trace Toolkit, which XML parsers refuse: values without quotes, several
 * roots, a bare "&". A tree is for one thread at a time. All its text is UTF-8. */
#pragma once

#include <glib.h>

typedef enum
{
  WEFT_XML_ELEMENT, /* or the whole document, which has no name */
  WEFT_XML_TEXT,
  WEFT_XML_VERBATIM, /* a comment or declaration, with its brackets */
} WeftXmlKind;

typedef struct _WeftXml WeftXml;

struct _WeftXml
{
  WeftXmlKind kind;
  guint line;
  char *text;            /* an element's name, or else the content */
  GPtrArray *attributes; /* an element's names and values in turn */
  GPtrArray *children;   /* an element's; it owns them */
};

typedef enum
{
  WEFT_XML_BALANCED, /* every element is closed by its own tag */
  /* For event descriptions: with C comments, and the mistakes of the format's own document. */
  WEFT_XML_EVENT_DESCRIPTIONS,
} WeftXmlDialect;

/* Always returns a document: if it sets `error`, one that has the elements up to the fault. `text`
 * is as weft_text_decode() gives it, and `name` is for the message. */
WeftXml *
weft_xml_parse (const GString *text, const char *name, WeftXmlDialect dialect, GError **error);
/* Appends well-formed XML. XML has no way to hold a control character, so that becomes its symbol
 * in Unicode's Control Pictures. */
void weft_xml_write (const WeftXml *self, GString *out);

WeftXml *weft_xml_new (WeftXmlKind kind, const char *text);
WeftXml *weft_xml_copy (const WeftXml *self);
void weft_xml_free (WeftXml *self);

/* Whether it is an element of that name. */
gboolean weft_xml_is (const WeftXml *self, const char *name);
/* These two give NULL if there is none. */
WeftXml *weft_xml_find_child (const WeftXml *self, const char *name);
const char *weft_xml_get (const WeftXml *self, const char *attribute);
/* NULL removes the attribute. */
void weft_xml_set (WeftXml *self, const char *attribute, const char *value);
/* The text directly within an element, without the white space around it. */
char *weft_xml_get_text (const WeftXml *self);
void weft_xml_set_text (WeftXml *self, const char *text);

static inline WeftXml *
weft_xml_child (const WeftXml *self, guint index)
{
  return g_ptr_array_index (self->children, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftXml, weft_xml_free)
