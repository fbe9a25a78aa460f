#include "core/formats/ctf/tsdl/weft-tsdl-attributes.h"

#include <glib/gi18n-lib.h>

#include "core/formats/ctf/weft-ctf-scope.h"

void
weft_tsdl_find_entries (WeftTsdlTree *tree,
                        const WeftTsdlStatement *body,
                        const char *const *names,
                        const WeftTsdlStatement **found)
{
  for (guint i = 0; names[i] != NULL; i++)
    found[i] = NULL;

  for (const WeftTsdlStatement *entry = body; entry != NULL; entry = entry->next)
    {
      guint i = 0;

      if (entry->kind != WEFT_TSDL_ATTRIBUTE && entry->kind != WEFT_TSDL_SCOPE)
        continue;

      while (names[i] != NULL
             && (names[i][0] != entry->name[0] || strcmp (names[i], entry->name) != 0))
        i++;
      if (names[i] == NULL)
        weft_ctf_note (tree->metadata, entry->line, _ ("the attribute “%s” is unknown"),
                       entry->name);
      else if (found[i] != NULL)
        weft_ctf_complain (tree->metadata, entry->line, _ ("“%s” is given twice; the first counts"),
                           entry->name);
      else
        found[i] = entry;
    }
}

static const WeftTsdlValue *
get_value (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  if (entry == NULL || entry->kind == WEFT_TSDL_ATTRIBUTE)
    return entry != NULL ? entry->value : NULL;

  weft_ctf_fail (tree->metadata, entry->line, _ ("“%s” takes a value after “=”, not a type"),
                 entry->name);
  return NULL;
}

__int128
weft_tsdl_value_get_number (WeftTsdlTree *tree,
                            const WeftTsdlValue *value,
                            const char *what,
                            __int128 least,
                            __int128 most)
{
  __int128 number;
  guint64 quoted;

  if (value->kind == WEFT_TSDL_NUMBER)
    number = value->negative ? -(__int128) value->magnitude : value->magnitude;
  else if (g_ascii_string_to_unsigned (value->text, 10, 0, G_MAXUINT64, &quoted, NULL))
    {
      weft_ctf_complain (tree->metadata, value->line, _ ("“%s” should not be in quotes"), what);
      number = quoted;
    }
  else
    {
      weft_ctf_fail (tree->metadata, value->line, _ ("“%s” must be a number, not “%s”"), what,
                     value->text);
      return least;
    }

  if (number < least || number > most)
    weft_ctf_fail (tree->metadata, value->line,
                   number < least ? _ ("“%s” is too small") : _ ("“%s” is too large"), what);
  return CLAMP (number, least, most);
}

guint64
weft_tsdl_value_get_alignment (WeftTsdlTree *tree, const WeftTsdlValue *value)
{
  guint64 bits = weft_tsdl_value_get_number (tree, value, "align", 1, G_MAXUINT32);

  if (!weft_ctf_is_alignment (bits))
    weft_ctf_fail (tree->metadata, value->line, _ ("“%s” must be a power of two"), "align");
  return bits;
}

__int128
weft_tsdl_get_number (WeftTsdlTree *tree,
                      const WeftTsdlStatement *entry,
                      __int128 least,
                      __int128 most,
                      __int128 fallback)
{
  const WeftTsdlValue *value = get_value (tree, entry);

  return value != NULL ? weft_tsdl_value_get_number (tree, value, entry->name, least, most)
                       : fallback;
}

const char *
weft_tsdl_get_text (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  const WeftTsdlValue *value = get_value (tree, entry);
  char digits[sizeof "-18446744073709551615"];

  if (value == NULL || value->kind != WEFT_TSDL_NUMBER)
    return value != NULL ? value->text : NULL;

  g_snprintf (digits, sizeof digits, "%s%" G_GUINT64_FORMAT, value->negative ? "-" : "",
              value->magnitude);
  return weft_schema_intern (tree->schema, digits);
}

const char *
weft_tsdl_get_string (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  const char *text = weft_tsdl_get_text (tree, entry);

  if (text != NULL && entry->value->kind == WEFT_TSDL_NUMBER)
    weft_ctf_complain (tree->metadata, entry->line, _ ("“%s” should be in quotes"), entry->name);
  return text;
}

const char *
weft_tsdl_get_word (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  const char *text = weft_tsdl_get_text (tree, entry);

  if (text != NULL && entry->value->kind == WEFT_TSDL_QUOTED)
    weft_ctf_complain (tree->metadata, entry->line, _ ("“%s” should not be in quotes"),
                       entry->name);
  return text;
}

void
weft_tsdl_check_kind (WeftTsdlTree *tree, const WeftTsdlStatement *entry, WeftTsdlValueKind kind)
{
  if (entry != NULL && (entry->kind != WEFT_TSDL_ATTRIBUTE || entry->value->kind != kind))
    weft_ctf_complain (tree->metadata, entry->line, _ ("“%s” has a value of the wrong kind"),
                       entry->name);
}

int
weft_tsdl_get_choice (WeftTsdlTree *tree,
                      const WeftTsdlStatement *entry,
                      const WeftTsdlChoice *choices)
{
  const char *text = weft_tsdl_get_word (tree, entry);

  while (choices->word != NULL && (text == NULL || g_ascii_strcasecmp (choices->word, text) != 0))
    choices++;
  if (choices->word == NULL && text != NULL)
    weft_ctf_fail (tree->metadata, entry->line, _ ("“%s” cannot be “%s”"), entry->name, text);
  return choices->value;
}

gboolean
weft_tsdl_get_boolean (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  static const WeftTsdlChoice choices[] = {
    { "0", FALSE }, { "1", TRUE }, { "false", FALSE }, { "true", TRUE }, { NULL, FALSE }
  };

  return weft_tsdl_get_choice (tree, entry, choices);
}

int
weft_tsdl_get_byte_order (WeftTsdlTree *tree, const WeftTsdlStatement *entry)
{
  static const WeftTsdlChoice choices[] = {
    { "le", G_LITTLE_ENDIAN },        { "be", G_BIG_ENDIAN },
    { "network", G_BIG_ENDIAN },      { "native", WEFT_TSDL_NATIVE_ORDER },
    { NULL, WEFT_TSDL_NATIVE_ORDER },
  };

  return weft_tsdl_get_choice (tree, entry, choices);
}

gboolean
weft_tsdl_get_uuid (WeftTsdlTree *tree, const WeftTsdlStatement *entry, guint8 uuid[16])
{
  const char *text = weft_tsdl_get_text (tree, entry);

  if (text == NULL)
    return FALSE;
  if (!g_uuid_string_is_valid (text))
    {
      weft_ctf_complain (tree->metadata, entry->line, _ ("the UUID is malformed, and is ignored"));
      return FALSE;
    }

  for (guint i = 0; i < 16; i++, text += 2)
    {
      text += *text == '-';
      uuid[i] = g_ascii_xdigit_value (text[0]) * 16 + g_ascii_xdigit_value (text[1]);
    }
  return TRUE;
}
