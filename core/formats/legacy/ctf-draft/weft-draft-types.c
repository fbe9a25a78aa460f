#include "core/formats/legacy/ctf-draft/weft-draft-types.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"

#define MAX_INTEGER_BITS 65536
#define MAX_ALIGN_BITS (G_GUINT64_CONSTANT (1) << 30)

#define FAIL(self, node, ...)                                                                      \
  weft_draft_fail ((self)->syntax, (node)->line, (self)->error, __VA_ARGS__)

/* A type with all that it inherits. */
typedef struct
{
  const WeftDraftNode *use;
  const WeftDraftNode *chain[WEFT_MAX_NESTING]; /* itself, then its parents */
  guint length;
  const char *base; /* the abstract type at the chain's end; or NULL */
  /* Of a predefined integer there. */
  guint64 size;
  gboolean is_signed;
} Lineage;

static WeftType *build (WeftDraftTypes *self, const WeftDraftNode *node);

static gboolean
is_abstract (const char *name)
{
  static const char *const names[] = { "integer", "gcc_bitfield", "floating_point",
                                       "enum",    "string",       "struct",
                                       "array",   "sequence",     NULL };

  return g_strv_contains (names, name);
}

/* int, uint, intN_t and uintN_t. */
static gboolean
use_predefined (Lineage *lineage, const char *name)
{
  char *end;

  lineage->base = "integer";
  lineage->is_signed = *name != 'u';
  if (!g_str_has_prefix (name += !lineage->is_signed, "int"))
    return FALSE;
  if (*(name += strlen ("int")) == '\0')
    {
      lineage->size = 32;
      return TRUE;
    }
  lineage->size = g_ascii_strtoull (name, &end, 10);
  return g_ascii_isdigit (*name) && g_str_equal (end, "_t") && lineage->size >= 1
         && lineage->size <= 64;
}

static gboolean
trace_lineage (const WeftDraftTypes *self, const WeftDraftNode *node, Lineage *lineage)
{
  for (lineage->use = node; node != NULL; node = weft_draft_node_get (node, "parent"))
    {
      const char *name = weft_draft_node_text (node);

      if (name != NULL && is_abstract (name))
        {
          lineage->base = name;
          return TRUE;
        }
      if (name != NULL && !g_hash_table_contains (self->declared, name))
        return use_predefined (lineage, name)
               || FAIL (self, node, _ ("the type “%s” is not declared"), name);
      if (name != NULL)
        node = g_hash_table_lookup (self->declared, name);
      if (node->kind != WEFT_DRAFT_BLOCK)
        return FAIL (self, node, _ ("a type is needed here")) != NULL;
      if (lineage->length == G_N_ELEMENTS (lineage->chain))
        return FAIL (self, node, _ ("a type is its own parent, or has more than %d"),
                     WEFT_MAX_NESTING)
               != NULL;
      lineage->chain[lineage->length++] = node;
    }
  return TRUE;
}

static const WeftDraftNode *
inherit (const Lineage *lineage, const char *attribute)
{
  const WeftDraftNode *value = NULL;

  for (guint i = 0; value == NULL && i < lineage->length; i++)
    value = weft_draft_node_get (lineage->chain[i], attribute);
  return value;
}

static const WeftDraftNode *
require (const WeftDraftTypes *self, const Lineage *lineage, const char *attribute)
{
  const WeftDraftNode *value = inherit (lineage, attribute);

  return value != NULL ? value
                       : FAIL (self, lineage->length > 0 ? lineage->chain[0] : lineage->use,
                               _ ("the type lacks its “%s”"), attribute);
}

static gboolean
read_number (const WeftDraftTypes *self,
             const Lineage *lineage,
             const char *attribute,
             WeftBounds bounds,
             guint64 *number)
{
  const WeftDraftNode *value = require (self, lineage, attribute);

  if (value == NULL)
    return FALSE;
  *number = value->number;
  return (value->kind == WEFT_DRAFT_NUMBER && value->number >= bounds.low
          && value->number <= bounds.high)
         || FAIL (self, value, _ ("“%s” must be a number from %u to %u"), attribute,
                  (guint) bounds.low, (guint) bounds.high);
}

/* Its index among `words`, 0 if it is absent, or -1. */
static int
read_choice (const WeftDraftTypes *self,
             const Lineage *lineage,
             const char *attribute,
             const char *const *words)
{
  const WeftDraftNode *value = inherit (lineage, attribute);
  g_autofree char *all = NULL;

  if (value == NULL)
    return 0;
  for (int i = 0; words[i] != NULL; i++)
    if (g_strcmp0 (weft_draft_node_text (value), words[i]) == 0)
      return i;

  all = g_strjoinv (", ", (char **) words);
  FAIL (self, value, _ ("“%s” must be one of: %s"), attribute, all);
  return -1;
}

static WeftType *
new_type (const WeftDraftTypes *self, const WeftDraftNode *node, WeftTypeKind kind)
{
  g_autoptr (GError) error = NULL;
  WeftType *type = weft_schema_new_type (self->schema, kind, &error);

  return type != NULL ? type : FAIL (self, node, "%s", error->message);
}

static WeftType *
new_scalar (const WeftDraftTypes *self, const Lineage *lineage, WeftTypeKind kind, guint64 bits)
{
  int order = read_choice (self, lineage, "byte_order",
                           (const char *const[]){ "native", "le", "be", "network", NULL });
  WeftType *type = order >= 0 ? new_type (self, lineage->use, kind) : NULL;

  if (type == NULL)
    return NULL;
  type->bits = bits;
  type->big_endian = order == 0 ? self->mode.big_endian != 0 : order > 1;
  type->align = bits % 8 != 0 ? 1 : (bits & (bits - 1)) != 0 ? 8 : MIN (bits, self->mode.word_bits);
  return type;
}

/* The two elements of each list in the list `node`. */
static WeftDraftNode **
get_pair (const WeftDraftTypes *self, const WeftDraftNode *node, guint index, const char *form)
{
  const WeftDraftNode *pair = g_ptr_array_index (node->elements, index);

  if (pair->kind == WEFT_DRAFT_LIST && pair->elements->len == 2
      && weft_draft_node_text (pair->elements->pdata[1]) != NULL)
    return (WeftDraftNode **) pair->elements->pdata;
  return FAIL (self, pair, _ ("%s is needed here"), form);
}

static gboolean
add_labels (WeftDraftTypes *self, WeftType *type, const WeftDraftNode *map)
{
  if (map->kind != WEFT_DRAFT_LIST || type->bits > 64)
    return FAIL (self, map, _ ("a map is a list, for an integer of up to 64 bits")) != NULL;
  if ((self->n_labels += map->elements->len) > WEFT_MAX_TYPES)
    return FAIL (self, map, _ ("the types expand to more than the limit of %d fields"),
                 WEFT_MAX_TYPES)
           != NULL;

  for (guint i = 0; i < map->elements->len; i++)
    {
      WeftDraftNode **pair = get_pair (self, map, i, "{ NUMBER, LABEL }");

      if (pair == NULL)
        return FALSE;
      if (pair[0]->kind != WEFT_DRAFT_NUMBER)
        return FAIL (self, pair[0], _ ("%s is needed here"), "{ NUMBER, LABEL }") != NULL;
      weft_type_add_label (type, weft_schema_intern (self->schema, pair[1]->text),
                           (WeftBounds){ pair[0]->number, pair[0]->number });
    }
  return TRUE;
}

static WeftType *
build_integer (WeftDraftTypes *self, const Lineage *lineage)
{
  const WeftDraftNode *map = inherit (lineage, "map"), *sign = inherit (lineage, "signed");
  guint64 size = lineage->size, unit;
  WeftType *type;
  int is_signed;

  if ((size == 0 || inherit (lineage, "size") != NULL)
      && !read_number (self, lineage, "size", (WeftBounds){ 1, MAX_INTEGER_BITS }, &size))
    return NULL;
  if (sign == NULL || sign->kind == WEFT_DRAFT_NUMBER)
    is_signed = sign != NULL ? sign->number != 0 : lineage->is_signed;
  else if ((is_signed = read_choice (self, lineage, "signed",
                                     (const char *const[]){ "false", "true", NULL }))
           < 0)
    return NULL;
  if ((type = new_scalar (self, lineage, WEFT_TYPE_INTEGER, size)) == NULL)
    return NULL;

  type->is_signed = is_signed;
  if (g_str_equal (lineage->base, "gcc_bitfield"))
    {
      if (!read_number (self, lineage, "unit_size", (WeftBounds){ size, MAX_INTEGER_BITS }, &unit))
        return NULL;
      if ((unit & (unit - 1)) != 0)
        return FAIL (self, inherit (lineage, "unit_size"), _ ("“%s” must be a power of two"),
                     "unit_size");
      type->unit_bits = unit;
      type->align = 1;
    }
  return map == NULL || add_labels (self, type, map) ? type : NULL;
}

static WeftType *
build_real (WeftDraftTypes *self, const Lineage *lineage)
{
  guint64 exponent, mantissa;
  WeftType *type;

  if (!read_number (self, lineage, "exp_dig", (WeftBounds){ 2, 15 }, &exponent)
      || !read_number (self, lineage, "mant_dig", (WeftBounds){ 2, 113 }, &mantissa)
      || (type = new_scalar (self, lineage, WEFT_TYPE_REAL, exponent + mantissa)) == NULL)
    return NULL;
  type->exponent_bits = exponent;
  return type;
}

static WeftType *
build_fields (WeftDraftTypes *self, const WeftDraftNode *fields)
{
  WeftType *type = fields->kind == WEFT_DRAFT_LIST
                       ? new_type (self, fields, WEFT_TYPE_STRUCT)
                       : FAIL (self, fields, _ ("%s is needed here"), "{ { TYPE, NAME }, ... }");

  for (guint i = 0; type != NULL && i < fields->elements->len; i++)
    {
      WeftDraftNode **pair = get_pair (self, fields, i, "{ TYPE, NAME }");
      WeftType *member = pair != NULL ? build (self, pair[0]) : NULL;

      if (member == NULL)
        return NULL;
      type->align = MAX (type->align, member->unit_bits);
      weft_type_add_member (type, weft_schema_intern (self->schema, pair[1]->text), member, NULL);
    }
  return type;
}

static WeftType *
build_array (WeftDraftTypes *self, const Lineage *lineage)
{
  const WeftDraftNode *element = require (self, lineage, "elem_type"), *count;
  WeftType *type = element != NULL ? new_type (self, element, WEFT_TYPE_ARRAY) : NULL;

  if (type == NULL || (type->element = build (self, element)) == NULL)
    return NULL;
  if (g_str_equal (lineage->base, "array"))
    return read_number (self, lineage, "length", (WeftBounds){ 0, G_MAXUINT32 }, &type->length)
               ? type
               : NULL;

  if ((count = require (self, lineage, "length_type")) == NULL
      || (type->prefix = build (self, count)) == NULL)
    return NULL;
  return type->prefix->kind == WEFT_TYPE_INTEGER && type->prefix->bits <= 64
             ? type
             : FAIL (self, count, _ ("a length is an integer of up to 64 bits"));
}

static WeftType *
build_kind (WeftDraftTypes *self, Lineage *lineage)
{
  const WeftDraftNode *fields = inherit (lineage, "fields");

  /* The draft's own examples leave out some parents. */
  if (lineage->base == NULL)
    lineage->base = inherit (lineage, "exp_dig") != NULL ? "floating_point"
                    : fields != NULL                     ? "struct"
                                                         : NULL;
  if (lineage->base == NULL)
    return FAIL (self, lineage->chain[lineage->length - 1], _ ("the type lacks its “%s”"),
                 "parent");

  if (g_str_equal (lineage->base, "floating_point"))
    return build_real (self, lineage);
  if (g_str_equal (lineage->base, "string"))
    return new_type (self, lineage->use, WEFT_TYPE_STRING);
  if (g_str_equal (lineage->base, "struct"))
    return fields != NULL ? build_fields (self, fields)
                          : new_type (self, lineage->use, WEFT_TYPE_STRUCT);
  if (g_str_equal (lineage->base, "array") || g_str_equal (lineage->base, "sequence"))
    return build_array (self, lineage);
  return build_integer (self, lineage);
}

static WeftType *
build (WeftDraftTypes *self, const WeftDraftNode *node)
{
  Lineage lineage = { 0 };
  WeftType *type;

  if (self->depth >= WEFT_MAX_NESTING)
    return FAIL (self, node,
                 _ ("a type contains itself, or nests deeper than the limit of %d levels"),
                 WEFT_MAX_NESTING);
  if (!trace_lineage (self, node, &lineage))
    return NULL;

  self->depth++;
  type = build_kind (self, &lineage);
  self->depth--;
  if (type == NULL || inherit (&lineage, "align") == NULL)
    return type;

  if (!read_number (self, &lineage, "align", (WeftBounds){ 1, MAX_ALIGN_BITS }, &type->align))
    return NULL;
  if ((type->align & (type->align - 1)) != 0)
    return FAIL (self, inherit (&lineage, "align"), _ ("“%s” must be a power of two"), "align");
  if (type->kind == WEFT_TYPE_STRING)
    type->align = MAX (type->align, 8);
  return type;
}

WeftType *
weft_draft_types_build_struct (WeftDraftTypes *self, const WeftDraftNode *node, const char *name)
{
  WeftType *type = node->kind == WEFT_DRAFT_LIST ? build_fields (self, node) : build (self, node);
  WeftType *outer;

  if (type == NULL || type->kind == WEFT_TYPE_STRUCT)
    return type;
  if ((outer = new_type (self, node, WEFT_TYPE_STRUCT)) != NULL)
    weft_type_add_member (outer, name, type, NULL);
  return outer;
}
