#include "core/formats/legacy/ltt2003/weft-ltt2003-facility.h"

#include <glib/gi18n-lib.h>
#include <zlib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

enum
{
  SIZE_1,
  SIZE_2,
  SIZE_4,
  SIZE_8,
  SIZE_SHORT,
  SIZE_MEDIUM,
  SIZE_LONG,
  N_SIZES
};

/* The checksum spells types as C does. */
static const char *const size_names[N_SIZES] = { "1", "2", "4", "8", "short", "medium", "long" };
static const char *const int_words[N_SIZES] = { "int8_t",    "int16_t", "int32_t", "int64_t",
                                                "short int", "int",     "long int" };
static const char *const uint_words[N_SIZES] = {
  "uint8_t",      "uint16_t",         "uint32_t", "uint64_t", "unsigned short int",
  "unsigned int", "unsigned long int"
};

typedef struct
{
  const char *file;
  WeftLtt2003Model model;
  WeftSchema *schema;
  GHashTable *types; /* name -> <type> */
  guint32 crc;       /* the raw register */
  guint depth;
  guint64 n_visited; /* elements and labels, which references multiply */
  GError **error;
} Builder;

static WeftType *build_inner (Builder *self, const WeftXml *parent);

G_GNUC_PRINTF (3, 4)
static WeftType *
fail (const Builder *self, const WeftXml *element, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_prefixed_error (
      self->error, g_error_new_valist (WEFT_ERROR, WEFT_ERROR_METADATA, format, arguments),
      "%s:%u: ", self->file, element->line);
  va_end (arguments);
  return NULL;
}

static void
feed (Builder *self, const char *text)
{
  if (text != NULL)
    self->crc = ~crc32_z ((guint32) ~self->crc, (const Bytef *) text, strlen (text));
}

static const char *
require (const Builder *self, const WeftXml *element, const char *attribute)
{
  const char *value = weft_xml_get (element, attribute);

  if (value == NULL)
    fail (self, element, _ ("<%s> lacks its “%s”"), element->text, attribute);
  return value;
}

/* One of the SIZE_ values, or -1. */
static int
parse_size (const Builder *self, const WeftXml *element, const char *attribute)
{
  const char *value = require (self, element, attribute);

  for (int i = 0; value != NULL && i < N_SIZES; i++)
    if (g_str_equal (value, size_names[i]))
      return i;
  if (value != NULL)
    fail (self, element, _ ("“%s” is not a size: use 1, 2, 4, 8, short, medium or long"), value);
  return -1;
}

static WeftType *
new_type (const Builder *self, const WeftXml *element, WeftTypeKind kind)
{
  WeftType *type = weft_schema_new_type (self->schema, kind, self->error);

  if (type == NULL)
    g_prefix_error (self->error, "%s:%u: ", self->file, element->line);
  else
    type->align = 8;
  return type;
}

static WeftType *
new_integer (const Builder *self, const WeftXml *element, int size)
{
  const guint bytes[N_SIZES] = { 1, 2, 4, 8, 2, self->model.medium_bytes, self->model.long_bytes };
  WeftType *type = size >= 0 ? new_type (self, element, WEFT_TYPE_INTEGER) : NULL;

  if (type != NULL)
    {
      type->bits = 8 * bytes[size];
      type->big_endian = self->model.big_endian != 0;
    }
  return type;
}

/* Of a printf format, only the base is used. */
static guint8
find_base (const char *format)
{
  const char *at = format != NULL ? strchr (format, '%') : NULL;
  char letter = at != NULL ? at[1 + strspn (at + 1, "-+ #.0123456789hlLqjzt")] : 'd';

  return letter == 'x' || letter == 'X' || letter == 'p' ? 16 : letter == 'o' ? 8 : 10;
}

static WeftType *
build_integer (Builder *self, const WeftXml *element)
{
  int size = parse_size (self, element, "size");
  WeftType *type = new_integer (self, element, size);

  if (type == NULL)
    return NULL;
  type->is_signed = weft_xml_is (element, "int");
  type->base = find_base (weft_xml_get (element, "format"));
  feed (self, (type->is_signed ? int_words : uint_words)[size]);
  feed (self, weft_xml_get (element, "format"));
  return type;
}

static WeftType *
build_float (Builder *self, const WeftXml *element)
{
  int size = parse_size (self, element, "size");
  gboolean is_double = size == SIZE_8 || size == SIZE_LONG;
  WeftType *type;

  if (size >= 0 && !is_double && size != SIZE_4 && size != SIZE_MEDIUM)
    return fail (self, element, _ ("a <float> has 4 or 8 bytes"));
  if (size < 0 || (type = new_type (self, element, WEFT_TYPE_REAL)) == NULL)
    return NULL;

  type->bits = is_double ? 64 : 32;
  type->exponent_bits = is_double ? 11 : 8;
  type->big_endian = self->model.big_endian != 0;
  feed (self, is_double ? "double" : "float");
  feed (self, weft_xml_get (element, "format"));
  return type;
}

static WeftType *
build_string (Builder *self, const WeftXml *element)
{
  feed (self, "string");
  feed (self, weft_xml_get (element, "format"));
  return new_type (self, element, WEFT_TYPE_STRING);
}

/* `next` is the value of a label that gives none. */
static gboolean
add_label (Builder *self,
           const WeftXml *element,
           WeftType *type,
           const char *name,
           const char *value,
           guint64 *next)
{
  guint64 mask = G_MAXUINT64 >> (64 - type->bits);
  char *end = NULL;

  if (value != NULL)
    *next = g_ascii_strtoull (value, &end, 0);
  if (value != NULL && (end == value || *end != '\0'))
    return fail (self, element, _ ("“%s” is not a number"), value) != NULL;

  feed (self, name);
  feed (self, value != NULL ? "=" : NULL);
  feed (self, value);
  weft_type_add_label (type, weft_schema_intern (self->schema, name),
                       (WeftBounds){ *next & mask, *next & mask });
  (*next)++;
  self->n_visited++;
  return TRUE;
}

/* Labels are a list of words in the format's document, and elements in real traces. */
static WeftType *
build_enum (Builder *self, const WeftXml *element)
{
  g_autofree char *text = weft_xml_get_text (element);
  g_auto (GStrv) words = g_strsplit_set (text, " \t\n,", -1);
  WeftType *type;
  guint64 next = 0;

  feed (self, "enum ");
  if ((type = build_integer (self, element)) == NULL)
    return NULL;

  for (guint i = 0; words[i] != NULL; i++)
    {
      char *value = strchr (words[i], '=');

      if (value != NULL)
        *value++ = '\0';
      if (*words[i] != '\0' && !add_label (self, element, type, words[i], value, &next))
        return NULL;
    }
  for (guint i = 0; i < element->children->len; i++)
    {
      const WeftXml *label = weft_xml_child (element, i);

      if (weft_xml_is (label, "label")
          && (require (self, label, "name") == NULL
              || !add_label (self, label, type, weft_xml_get (label, "name"),
                             weft_xml_get (label, "value"), &next)))
        return NULL;
    }
  return type;
}

static WeftType *
build_array (Builder *self, const WeftXml *element)
{
  const char *length = require (self, element, "size");
  WeftType *type = length != NULL ? new_type (self, element, WEFT_TYPE_ARRAY) : NULL;

  if (type == NULL)
    return NULL;
  if (!g_ascii_string_to_unsigned (length, 10, 0, G_MAXUINT32, &type->length, NULL))
    return fail (self, element, _ ("“%s” is not a number"), length);
  feed (self, "array ");
  feed (self, length);
  return (type->element = build_inner (self, element)) != NULL ? type : NULL;
}

static WeftType *
build_sequence (Builder *self, const WeftXml *element)
{
  int size = parse_size (self, element, "lengthsize");
  WeftType *count = new_integer (self, element, size);
  WeftType *type = count != NULL ? new_type (self, element, WEFT_TYPE_ARRAY) : NULL;

  if (type == NULL)
    return NULL;
  type->prefix = count;
  feed (self, "sequence ");
  feed (self, (char[]){ (char) ('0' + size), '\0' });
  return (type->element = build_inner (self, element)) != NULL ? type : NULL;
}

/* A struct or a union. */
static WeftType *
build_fields (Builder *self, const WeftXml *element)
{
  gboolean is_union = weft_xml_is (element, "union");
  WeftType *type = new_type (self, element, is_union ? WEFT_TYPE_VARIANT : WEFT_TYPE_STRUCT);

  if (type == NULL
      || (is_union
          && (type->prefix =
                  new_integer (self, element, parse_size (self, element, "typecodesize")))
                 == NULL))
    return NULL;

  feed (self, element->text);
  for (guint i = 0; i < element->children->len; i++)
    {
      const WeftXml *field = weft_xml_child (element, i);
      guint64 index = weft_type_n_members (type);
      GArray *selectors = NULL;
      const char *name;
      WeftType *member;

      if (!weft_xml_is (field, "field"))
        continue;
      if ((name = require (self, field, "name")) == NULL)
        return NULL;
      feed (self, name);
      if ((member = build_inner (self, field)) == NULL)
        return NULL;
      if (is_union)
        selectors = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (WeftBounds)),
                                         &(WeftBounds){ index, index }, 1);
      weft_type_add_member (type, weft_schema_intern (self->schema, name), member, selectors);
    }
  return type;
}

static WeftType *
build_reference (Builder *self, const WeftXml *element)
{
  const char *name = require (self, element, "name");
  const WeftXml *definition = name != NULL ? g_hash_table_lookup (self->types, name) : NULL;

  if (name == NULL)
    return NULL;
  return definition != NULL ? build_inner (self, definition)
                            : fail (self, element, _ ("the facility has no type “%s”"), name);
}

static const WeftXml *
find_type (const WeftXml *parent)
{
  for (guint i = 0; i < parent->children->len; i++)
    {
      const WeftXml *child = weft_xml_child (parent, i);

      if (child->kind == WEFT_XML_ELEMENT && !weft_xml_is (child, "description"))
        return child;
    }
  return NULL;
}

/* The one type within `parent`. */
static WeftType *
build_inner (Builder *self, const WeftXml *parent)
{
  static const struct
  {
    const char *name;
    WeftType *(*build) (Builder *self, const WeftXml *element);
  } kinds[] = {
    { "int", build_integer },       { "uint", build_integer },  { "float", build_float },
    { "string", build_string },     { "enum", build_enum },     { "array", build_array },
    { "sequence", build_sequence }, { "struct", build_fields }, { "union", build_fields },
    { "typeref", build_reference },
  };
  const WeftXml *element = find_type (parent);

  if (element == NULL)
    return fail (self, parent, _ ("<%s> has no type in it"), parent->text);
  if (self->depth > 2 * WEFT_MAX_NESTING)
    return fail (self, element,
                 _ ("a type contains itself, or nests deeper than the limit of %d levels"),
                 WEFT_MAX_NESTING);
  if ((self->n_visited += parent->children->len + element->children->len) > 8 * WEFT_MAX_TYPES)
    return fail (self, element, _ ("the types expand to more than the limit of %d fields"),
                 WEFT_MAX_TYPES);

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (weft_xml_is (element, kinds[i].name))
      {
        WeftType *type;

        self->depth++;
        type = kinds[i].build (self, element);
        self->depth--;
        return type;
      }
  return fail (self, element, _ ("<%s> is not a type"), element->text);
}

static gboolean
add_event (Builder *self, const WeftXml *event, WeftStreamClass *stream_class, guint64 id)
{
  const char *name = require (self, event, "name");
  WeftType *payload = NULL, *value;
  WeftEventClass *class;

  feed (self, name);
  if (name == NULL || (find_type (event) != NULL && (payload = build_inner (self, event)) == NULL))
    return FALSE;

  if (payload != NULL && payload->kind != WEFT_TYPE_STRUCT)
    {
      value = payload;
      if ((payload = new_type (self, event, WEFT_TYPE_STRUCT)) == NULL)
        return FALSE;
      weft_type_add_member (payload, "value", value, NULL);
    }
  if ((class = weft_schema_add_event_class (self->schema, stream_class, id, name)) != NULL)
    class->payload = payload;
  return TRUE;
}

gboolean
weft_ltt2003_facility_add (const WeftXml *facility,
                           const char *file,
                           WeftLtt2003Model model,
                           WeftSchema *schema,
                           WeftStreamClass *class,
                           guint64 base,
                           guint32 *checksum,
                           GError **error)
{
  g_autoptr (GHashTable) types = g_hash_table_new (g_str_hash, g_str_equal);
  Builder self = { file, model, schema, types, G_MAXUINT32, .error = error };

  if (require (&self, facility, "name") == NULL)
    return FALSE;
  feed (&self, weft_xml_get (facility, "name"));
  self.crc = ~self.crc;

  for (guint i = 0; i < facility->children->len; i++)
    {
      WeftXml *child = weft_xml_child (facility, i);

      if (weft_xml_is (child, "type") && weft_xml_get (child, "name") != NULL)
        g_hash_table_insert (types, (char *) weft_xml_get (child, "name"), child);
    }
  for (guint i = 0; i < facility->children->len; i++)
    if (weft_xml_is (weft_xml_child (facility, i), "event")
        && !add_event (&self, weft_xml_child (facility, i), class, base++))
      return FALSE;
  *checksum = self.crc;
  return TRUE;
}

int
weft_ltt2003_facility_find (const WeftXml *facility, const char *name)
{
  int position = 0;

  for (guint i = 0; i < facility->children->len; i++)
    {
      const WeftXml *child = weft_xml_child (facility, i);

      if (!weft_xml_is (child, "event"))
        continue;
      if (g_strcmp0 (weft_xml_get (child, "name"), name) == 0)
        return position;
      position++;
    }
  return -1;
}

WeftXml *
weft_ltt2003_describe_builtin (guint block_id_bytes)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (
      text,
      "<facility name=builtin>"
      "<event name=facility_load><struct><field name=name><string/></field>"
      "  <field name=checksum><uint size=4 format=%%x/></field>"
      "  <field name=base_code><uint size=4/></field></struct></event>"
      "<event name=block_start><typeref name=block/></event>"
      "<event name=block_end><typeref name=block/></event>"
      "<event name=time_heartbeat><typeref name=timestamp/></event>"
      "<type name=block><struct><field name=timestamp><typeref name=timestamp/></field>"
      "  <field name=block_id><uint size=%u/></field></struct></type>"
      "<type name=timestamp><struct><field name=time><struct>"
      "  <field name=seconds><uint size=4/></field>"
      "  <field name=nanoseconds><uint size=4/></field></struct></field>"
      "  <field name=cycle_count><uint size=8/></field></struct></type>"
      "</facility>",
      block_id_bytes);
  return weft_xml_parse (text, "builtin", WEFT_XML_EVENT_DESCRIPTIONS, NULL);
}
