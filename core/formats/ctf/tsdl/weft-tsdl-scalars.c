/* Templates of integers, reals, strings and enumerations. */
#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"
#include "core/formats/ctf/tsdl/weft-tsdl-attributes.h"
#include "core/formats/ctf/tsdl/weft-tsdl-bind.h"
#include "core/formats/ctf/weft-ctf-scope.h"

WeftTsdlTemplate *
weft_tsdl_template_new (WeftTsdlTree *tree, WeftTypeKind kind, int line)
{
  WeftTsdlTemplate *type = WEFT_TSDL_NEW (
      tree, WeftTsdlTemplate, .layout = { .kind = kind, .align = 1, .base = 10 }, .line = line);

  type->members_owner = type;
  return type;
}

WeftTsdlTemplate *
weft_tsdl_template_copy (WeftTsdlTree *tree, const WeftTsdlTemplate *original)
{
  return weft_tsdl_tree_copy (tree, original, sizeof *original);
}

static gboolean
get_is_encoded (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  static const WeftTsdlChoice choices[] = {
    { "none", FALSE }, { "UTF8", TRUE }, { "UTF-8", TRUE }, { "ASCII", TRUE }, { NULL, FALSE },
  };

  return weft_tsdl_get_choice (tree, entry, choices);
}

static guint8
get_base (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  static const WeftTsdlChoice choices[] = {
    { "10", 10 },  { "16", 16 }, { "decimal", 10 }, { "dec", 10 },
    { "d", 10 },   { "i", 10 },  { "u", 10 },       { "hexadecimal", 16 },
    { "hex", 16 }, { "x", 16 },  { "p", 16 },       { "octal", 8 },
    { "oct", 8 },  { "o", 8 },   { "8", 8 },        { "binary", 2 },
    { "bin", 2 },  { "b", 2 },   { "2", 2 },        { NULL, 10 },
  };

  return weft_tsdl_get_choice (tree, entry, choices);
}

/* The NAME in `clock.NAME.value`. */
static const char *
get_clock_name (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  const char *text = weft_tsdl_get_word (tree, entry);
  g_autofree char *name = NULL;

  if (text == NULL)
    return NULL;
  if (!g_pattern_match_simple ("clock.?*.value", text))
    {
      weft_ctf_note (tree->metadata, entry->line, _ ("“%s” is not a clock’s value, and is ignored"),
                     text);
      return NULL;
    }
  name = g_strndup (text + strlen ("clock."), strlen (text) - strlen ("clock..value"));
  return weft_schema_intern (tree->schema, name);
}

static void
set_storage (WeftTsdlTree *tree,
             WeftTsdlTemplate *type,
             const WeftTsdlStatement *align,
             const WeftTsdlStatement *byte_order)
{
  int order = weft_tsdl_get_byte_order (tree, byte_order);

  type->native_order = order == WEFT_TSDL_NATIVE_ORDER;
  type->layout.big_endian = order == G_BIG_ENDIAN;
  if (align != NULL)
    type->layout.align = weft_tsdl_value_get_alignment (tree, align->value);
  else if (type->layout.bits % 8 == 0 || type->layout.kind == WEFT_TYPE_REAL)
    type->layout.align = 8;
}

WeftTsdlTemplate *
weft_tsdl_bind_integer (WeftTsdlTree *tree, const WeftTsdlSpecifier *specifier)
{
  enum
  {
    SIZE,
    ALIGN,
    SIGNED,
    ENCODING,
    BASE,
    BYTE_ORDER_,
    MAP,
    N_ENTRIES
  };
  static const char *const names[] = { "size", "align",      "signed", "encoding",
                                       "base", "byte_order", "map",    NULL };
  WeftTsdlTemplate *type = weft_tsdl_template_new (tree, WEFT_TYPE_INTEGER, specifier->line);
  const WeftTsdlStatement *entries[N_ENTRIES];

  weft_tsdl_find_entries (tree, specifier->body, names, entries);
  if (entries[SIZE] == NULL)
    weft_ctf_fail (tree->metadata, specifier->line, _ ("“%s” is missing"), "size");

  type->layout.bits =
      weft_ctf_limit_width (tree->metadata, specifier->line,
                            weft_tsdl_get_number (tree, entries[SIZE], 1, G_MAXUINT64, 1));
  type->layout.is_signed = weft_tsdl_get_boolean (tree, entries[SIGNED]);
  type->layout.base = get_base (tree, entries[BASE]);
  set_storage (tree, type, entries[ALIGN], entries[BYTE_ORDER_]);
  type->is_character =
      get_is_encoded (tree, entries[ENCODING]) && type->layout.bits == 8 && type->layout.align == 8;
  type->clock = get_clock_name (tree, entries[MAP]);
  return type;
}

WeftTsdlTemplate *
weft_tsdl_bind_real (WeftTsdlTree *tree, const WeftTsdlSpecifier *specifier)
{
  enum
  {
    EXPONENT,
    MANTISSA,
    ALIGN,
    BYTE_ORDER_,
    N_ENTRIES
  };
  static const char *const names[] = { "exp_dig", "mant_dig", "align", "byte_order", NULL };
  WeftTsdlTemplate *type = weft_tsdl_template_new (tree, WEFT_TYPE_REAL, specifier->line);
  const WeftTsdlStatement *entries[N_ENTRIES];

  weft_tsdl_find_entries (tree, specifier->body, names, entries);
  for (guint i = EXPONENT; i <= MANTISSA; i++)
    if (entries[i] == NULL)
      weft_ctf_fail (tree->metadata, specifier->line, _ ("“%s” is missing"), names[i]);

  type->layout.exponent_bits =
      weft_tsdl_get_number (tree, entries[EXPONENT], 2, WEFT_MAX_EXPONENT_BITS, 2);
  type->layout.bits = type->layout.exponent_bits
                      + weft_tsdl_get_number (tree, entries[MANTISSA], 2,
                                              WEFT_MAX_REAL_BITS - type->layout.exponent_bits, 2);
  set_storage (tree, type, entries[ALIGN], entries[BYTE_ORDER_]);
  return type;
}

WeftTsdlTemplate *
weft_tsdl_bind_string (WeftTsdlTree *tree, const WeftTsdlSpecifier *specifier)
{
  static const char *const names[] = { "encoding", NULL };
  WeftTsdlTemplate *type = weft_tsdl_template_new (tree, WEFT_TYPE_STRING, specifier->line);
  const WeftTsdlStatement *encoding;

  /* All encodings of TSDL read as UTF-8. */
  weft_tsdl_find_entries (tree, specifier->body, names, &encoding);
  get_is_encoded (tree, encoding);
  type->layout.align = 8;
  return type;
}

WeftTsdlTemplate *
weft_tsdl_bind_enum (WeftTsdlTree *tree,
                     const WeftTsdlSpecifier *specifier,
                     const WeftTsdlTemplate *container)
{
  WeftTsdlTemplate *type = weft_tsdl_template_copy (tree, container);
  __int128 span = (__int128) 1 << MIN (container->layout.bits, 64);
  __int128 least = container->layout.is_signed ? -span / 2 : 0, most = least + span - 1, high = -1;

  if (!weft_ctf_is_number (&container->layout))
    weft_ctf_fail (tree->metadata, specifier->line,
                   _ ("an enumeration must be stored in an integer of up to 64 bits"));

  type->is_character = FALSE;
  type->layout.labels = g_array_new (FALSE, FALSE, sizeof (WeftLabel));
  for (const WeftTsdlEnumerator *item = specifier->body; item != NULL; item = item->next)
    {
      __int128 low = item->low != NULL ? weft_tsdl_value_get_number (tree, item->low, item->label,
                                                                     G_MININT64, G_MAXUINT64)
                                       : high + 1;

      high = item->high != NULL ? weft_tsdl_value_get_number (tree, item->high, item->label,
                                                              G_MININT64, G_MAXUINT64)
                                : low;
      if (low > high)
        weft_ctf_complain (tree->metadata, item->line, _ ("the range of “%s” is empty"),
                           item->label);
      else if (low < least || high > most)
        weft_ctf_complain (tree->metadata, item->line,
                           _ ("the value of “%s” does not fit its integer"), item->label);
      if (MAX (low, least) <= MIN (high, most))
        weft_type_add_label (
            &type->layout, item->label,
            (WeftBounds){ (guint64) MAX (low, least), (guint64) MIN (high, most) });
    }
  return type;
}

WeftTsdlTemplate *
weft_tsdl_bind_bit_field (WeftTsdlTree *tree,
                          const WeftTsdlTemplate *unit,
                          const WeftTsdlValue *bits)
{
  WeftTsdlTemplate *type = weft_tsdl_template_copy (tree, unit);

  if (!weft_ctf_is_number (&unit->layout))
    weft_ctf_fail (tree->metadata, bits->line, _ ("only an integer can be a bit-field"));

  type->layout.bits = weft_tsdl_value_get_number (tree, bits, ":", 0, unit->layout.bits);
  if (type->layout.bits == 0)
    {
      /* As in C, it only closes the unit. */
      type = weft_tsdl_template_new (tree, WEFT_TYPE_STRUCT, bits->line);
      type->layout.align =
          weft_ctf_is_alignment (unit->layout.bits) ? unit->layout.bits : unit->layout.align;
      return type;
    }
  type->layout.unit_bits = unit->layout.bits;
  type->layout.align = 1;
  type->is_character = FALSE;
  return type;
}
