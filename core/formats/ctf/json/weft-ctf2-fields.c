/* Field classes become types. An alias is read anew at each use, since its locations may lead
 * elsewhere there. */
#include <glib/gi18n-lib.h>

#include "core/formats/ctf/json/weft-ctf2-reader.h"
#include "core/formats/ctf/weft-ctf-names.h"

enum
{
  FIXED = 1 << 0,    /* has a length in bits */
  VARIABLE = 1 << 1, /* LEB128 */
  SIGNED = 1 << 2,
  RAW_BITS = 1 << 3,
  STATIC = 1 << 4, /* has a length in bytes or elements */
  DYNAMIC = 1 << 5,
};

typedef struct
{
  const char *name;
  WeftTypeKind kind;
  guint traits;
} FieldKind;

static const FieldKind field_kinds[] = {
  { "fixed-length-unsigned-integer", WEFT_TYPE_INTEGER, FIXED },
  { "fixed-length-signed-integer", WEFT_TYPE_INTEGER, FIXED | SIGNED },
  { "structure", WEFT_TYPE_STRUCT },
  { "null-terminated-string", WEFT_TYPE_STRING },
  { "static-length-string", WEFT_TYPE_TEXT, STATIC },
  { "dynamic-length-string", WEFT_TYPE_TEXT, DYNAMIC },
  { "static-length-array", WEFT_TYPE_ARRAY, STATIC },
  { "dynamic-length-array", WEFT_TYPE_ARRAY, DYNAMIC },
  { "static-length-blob", WEFT_TYPE_BLOB, STATIC },
  { "dynamic-length-blob", WEFT_TYPE_BLOB, DYNAMIC },
  { "variant", WEFT_TYPE_VARIANT },
  { "optional", WEFT_TYPE_OPTIONAL },
  { "fixed-length-bit-array", WEFT_TYPE_INTEGER, FIXED | RAW_BITS },
  { "fixed-length-bit-map", WEFT_TYPE_INTEGER, FIXED | RAW_BITS },
  { "fixed-length-boolean", WEFT_TYPE_BOOLEAN, FIXED },
  { "fixed-length-floating-point-number", WEFT_TYPE_REAL, FIXED },
  { "variable-length-unsigned-integer", WEFT_TYPE_INTEGER, VARIABLE },
  { "variable-length-signed-integer", WEFT_TYPE_INTEGER, VARIABLE | SIGNED },
  /* Of release candidates. */
  { "fixed-length-unsigned-enumeration", WEFT_TYPE_INTEGER, FIXED },
  { "fixed-length-signed-enumeration", WEFT_TYPE_INTEGER, FIXED | SIGNED },
  { "variable-length-unsigned-enumeration", WEFT_TYPE_INTEGER, VARIABLE },
  { "variable-length-signed-enumeration", WEFT_TYPE_INTEGER, VARIABLE | SIGNED },
  { "variable-length-bit-array", WEFT_TYPE_INTEGER, VARIABLE | RAW_BITS },
};

static const struct
{
  const char *name;
  WeftCtfScope scope;
  WeftRole role;
} roles[] = {
  { "packet-magic-number", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_MAGIC },
  { "metadata-stream-uuid", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_UUID },
  { "trace-class-uuid", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_UUID },
  { "data-stream-class-id", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_STREAM_CLASS },
  { "data-stream-id", WEFT_CTF_PACKET_HEADER, WEFT_ROLE_STREAM_INSTANCE },
  { "packet-total-length", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_PACKET_BITS },
  { "packet-content-length", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_CONTENT_BITS },
  { "default-clock-timestamp", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_CLOCK },
  { "packet-end-default-clock-timestamp", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_PACKET_END },
  { "discarded-event-record-counter-snapshot", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_DISCARDED },
  { "packet-sequence-number", WEFT_CTF_PACKET_CONTEXT, WEFT_ROLE_SEQUENCE },
  { "event-record-class-id", WEFT_CTF_EVENT_HEADER, WEFT_ROLE_EVENT_ID },
  { "default-clock-timestamp", WEFT_CTF_EVENT_HEADER, WEFT_ROLE_CLOCK },
};

static WeftType *read_type (WeftCtf2Reader *self, json_object *owner, const char *key);

static gsize
count_items (json_object *array)
{
  return array != NULL ? json_object_array_length (array) : 0;
}

static void
read_alignment (WeftCtf2Reader *self, json_object *class, const char *key, WeftType *type)
{
  if (!weft_ctf_is_alignment (type->align = weft_ctf2_get_unsigned (self, class, key, 1)))
    weft_ctf_fail (self->metadata, self->line, _ ("“%s” must be a power of two"), key);
}

/* Of IEEE 754; 0 if it has no format of that length. */
static guint
count_exponent_bits (guint bits)
{
  static const struct
  {
    guint bits, exponent;
  } formats[] = {
    { 16, 5 },   { 32, 8 },   { 64, 11 },  { 128, 15 },
    { 160, 16 }, { 192, 17 }, { 224, 18 }, { 256, 19 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (formats[i].bits == bits)
      return formats[i].exponent;
  return 0;
}

static void
read_fixed_length (WeftCtf2Reader *self, json_object *class, WeftType *type)
{
  static const char *const byte_orders[] = { "little-endian", "big-endian", NULL };
  static const char *const bit_orders[] = { "first-to-last", "last-to-first", NULL };
  guint64 bits = weft_ctf2_get_unsigned (self, class, "length", 0);

  if (!weft_ctf2_require (self, class, "length") || !weft_ctf2_require (self, class, "byte-order"))
    return;

  type->bits = weft_ctf_limit_width (self->metadata, self->line, bits);
  if (bits == 0
      || (type->kind == WEFT_TYPE_REAL && (type->exponent_bits = count_exponent_bits (bits)) == 0))
    weft_ctf2_refuse (self, "length");
  type->big_endian = weft_ctf2_get_choice (self, class, "byte-order", byte_orders, 0);
  type->mirrored = weft_ctf2_get_choice (self, class, "bit-order", bit_orders, type->big_endian)
                   != type->big_endian;
  read_alignment (self, class, "alignment", type);
}

static void
read_labels (WeftCtf2Reader *self, json_object *class, const char *key, WeftType *type)
{
  json_object *labels = weft_ctf2_get (self, class, key, json_type_object);
  g_autoptr (GArray) bounds = NULL;
  struct json_object_iterator at, end;

  if (labels == NULL || type->bits > 64)
    return;

  bounds = g_array_new (FALSE, FALSE, sizeof (WeftBounds));
  end = json_object_iter_end (labels);
  for (at = json_object_iter_begin (labels);
       !json_object_iter_equal (&at, &end) && self->metadata->error == NULL;
       json_object_iter_next (&at))
    {
      const char *name = weft_schema_intern (self->schema, json_object_iter_peek_name (&at));

      weft_ctf2_read_ranges (self, json_object_iter_peek_value (&at), name,
                             g_array_set_size (bounds, 0));
      for (guint i = 0; i < bounds->len; i++)
        weft_type_add_label (type, name, g_array_index (bounds, WeftBounds, i));
    }
}

static void
read_integer (WeftCtf2Reader *self, json_object *class, guint traits, WeftType *type)
{
  guint64 base =
      weft_ctf2_get_unsigned (self, class, "preferred-display-base", traits & RAW_BITS ? 16 : 10);

  if (base != 2 && base != 8 && base != 10 && base != 16)
    weft_ctf2_refuse (self, "preferred-display-base");
  type->base = base;
  type->is_signed = (traits & SIGNED) != 0;
  if (traits & VARIABLE)
    type->align = 8;
  read_labels (self, class, traits & RAW_BITS ? "flags" : "mappings", type);
  type->labels_are_bits = (traits & RAW_BITS) && type->labels != NULL;
}

static gboolean
can_have_role (const WeftType *type, WeftRole role)
{
  if (role == WEFT_ROLE_UUID)
    return type->kind == WEFT_TYPE_BLOB && type->source == NULL && type->length == 16;
  return weft_ctf_is_number (type) && !type->is_signed
         && (role != WEFT_ROLE_MAGIC || type->bits == 32);
}

static void
read_roles (WeftCtf2Reader *self, json_object *class, WeftType *type)
{
  json_object *names = weft_ctf2_get (self, class, "roles", json_type_array);

  if (count_items (names) > WEFT_N_ROLES)
    weft_ctf2_refuse (self, "roles");
  for (gsize i = 0; i < count_items (names) && self->metadata->error == NULL; i++)
    {
      const char *name = json_object_get_string (json_object_array_get_idx (names, i));
      guint n = 0;

      while (n < G_N_ELEMENTS (roles)
             && (roles[n].scope != self->scope || g_strcmp0 (roles[n].name, name) != 0))
        n++;
      if (n < G_N_ELEMENTS (roles) && can_have_role (type, roles[n].role))
        type->roles |= WEFT_ROLE_BIT (roles[n].role);
      else
        weft_ctf_complain (self->metadata, self->line, _ ("a field cannot have the role “%s”"),
                           name != NULL ? name : "null");
    }
}

static void
read_members (WeftCtf2Reader *self, json_object *class, WeftType *type)
{
  json_object *members = weft_ctf2_get (self, class, "member-classes", json_type_array);
  guint level = self->n_open++;

  self->open[level].type = type;
  for (gsize i = 0; i < count_items (members); i++)
    {
      json_object *member = json_object_array_get_idx (members, i);
      const char *name = self->open[level].member = weft_ctf2_get_text (self, member, "name");
      WeftType *member_type;

      if (!weft_ctf2_require (self, member, "name")
          || (member_type = read_type (self, member, "field-class")) == NULL)
        break;

      weft_type_add_member (type, name, member_type, NULL);
      if (!weft_ctf_names_add (self->members, type, name, member_type))
        weft_ctf_note (self->metadata, self->line, _ ("two fields are called “%s”"), name);
      /* The format has no role for it. */
      if (self->scope == WEFT_CTF_PACKET_CONTEXT && level == 0 && strcmp (name, "cpu_id") == 0
          && weft_ctf_is_number (member_type))
        member_type->roles |= WEFT_ROLE_BIT (WEFT_ROLE_CPU);
    }
  self->n_open--;
}

/* `option` is a variant's, or an optional itself. */
static void
read_option (WeftCtf2Reader *self, json_object *option, WeftType *type)
{
  static const char key[] = "selector-field-ranges";
  g_autoptr (GArray) bounds = g_array_new (FALSE, FALSE, sizeof (WeftBounds));
  WeftType *content;

  if (type->source->kind == WEFT_TYPE_BOOLEAN)
    g_array_append_vals (bounds, &(WeftBounds){ 1, 1 }, 1);
  else if (weft_ctf2_require (self, option, key))
    weft_ctf2_read_ranges (self, json_object_object_get (option, key), key, bounds);

  if ((content = read_type (self, option, "field-class")) != NULL)
    weft_type_add_member (type, weft_ctf2_get_text (self, option, "name"), content,
                          g_steal_pointer (&bounds));
}

static void
read_options (WeftCtf2Reader *self, json_object *class, WeftType *type)
{
  json_object *options = weft_ctf2_get (self, class, "options", json_type_array);

  if (!weft_ctf2_link (self, class, "selector-field-location", type))
    return;

  if (type->kind == WEFT_TYPE_OPTIONAL)
    read_option (self, class, type);
  else if (count_items (options) == 0)
    weft_ctf2_refuse (self, "options");
  else
    for (gsize i = 0; i < count_items (options) && self->metadata->error == NULL; i++)
      read_option (self, json_object_array_get_idx (options, i), type);
}

static void
read_properties (WeftCtf2Reader *self, json_object *class, guint traits, WeftType *type)
{
  /* In the order of WeftEncoding. */
  static const char *const encodings[] = { "utf-8",    "utf-16le", "utf-16be",
                                           "utf-32le", "utf-32be", NULL };

  if (traits & FIXED)
    read_fixed_length (self, class, type);
  else if ((traits & STATIC) && weft_ctf2_require (self, class, "length"))
    type->length = weft_ctf2_get_unsigned (self, class, "length", 0);
  else if (traits & DYNAMIC)
    weft_ctf2_link (self, class, "length-field-location", type);

  if (type->kind == WEFT_TYPE_STRUCT || type->kind == WEFT_TYPE_ARRAY)
    read_alignment (self, class, "minimum-alignment", type);

  if (type->kind == WEFT_TYPE_INTEGER)
    read_integer (self, class, traits, type);
  else if (type->kind == WEFT_TYPE_STRING || type->kind == WEFT_TYPE_TEXT)
    type->encoding = weft_ctf2_get_choice (self, class, "encoding", encodings, WEFT_ENCODING_UTF8);
  else if (type->kind == WEFT_TYPE_STRUCT)
    read_members (self, class, type);
  else if (type->kind == WEFT_TYPE_ARRAY)
    type->element = read_type (self, class, "element-field-class");
  else if (type->kind == WEFT_TYPE_VARIANT || type->kind == WEFT_TYPE_OPTIONAL)
    read_options (self, class, type);
  read_roles (self, class, type);
}

static const FieldKind *
find_kind (WeftCtf2Reader *self, json_object *class)
{
  const char *name = json_object_get_string (weft_ctf2_get (self, class, "type", json_type_string));

  for (guint i = 0; name != NULL && i < G_N_ELEMENTS (field_kinds); i++)
    if (strcmp (field_kinds[i].name, name) == 0)
      return &field_kinds[i];
  if (weft_ctf2_require (self, class, "type") && name != NULL)
    weft_ctf_fail (self->metadata, self->line, _ ("“%s” cannot be “%s”"), "type", name);
  return NULL;
}

json_object *
weft_ctf2_get_field_class (WeftCtf2Reader *self, json_object *owner, const char *key)
{
  json_object *class = json_object_object_get (owner, key), *aliased;

  if (!weft_ctf2_require (self, owner, key) || !json_object_is_type (class, json_type_string))
    return class;

  if ((aliased = g_hash_table_lookup (self->aliases, json_object_get_string (class))) == NULL)
    weft_ctf_fail (self->metadata, self->line, _ ("the type “%s” is not defined"),
                   json_object_get_string (class));
  return aliased;
}

static WeftType *
read_type (WeftCtf2Reader *self, json_object *owner, const char *key)
{
  json_object *class = weft_ctf2_get_field_class (self, owner, key);
  const FieldKind *kind = class != NULL ? find_kind (self, class) : NULL;
  WeftType *type;

  if (self->depth > WEFT_MAX_NESTING)
    weft_ctf_fail_nesting (self->metadata, self->line);
  else if (self->depth == 0 && kind != NULL && kind->kind != WEFT_TYPE_STRUCT)
    weft_ctf_fail (self->metadata, self->line, _ ("“%s” must be a struct"), key);
  if (kind == NULL || self->metadata->error != NULL
      || (type = weft_ctf_new_type (self->metadata, self->line, self->schema, kind->kind)) == NULL)
    return NULL;

  self->depth++;
  read_properties (self, class, kind->traits, type);
  self->depth--;
  return self->metadata->error == NULL ? type : NULL;
}

WeftType *
weft_ctf2_read_scope (WeftCtf2Reader *self,
                      json_object *fragment,
                      const char *key,
                      WeftCtfScope scope)
{
  self->scope = scope;
  self->roots[scope] =
      json_object_object_get (fragment, key) != NULL ? read_type (self, fragment, key) : NULL;
  return self->roots[scope];
}
