#include "core/symbols/weft-short-name.h"

#include <string.h>

/* Brackets up to this length stay, as they tell `blit<int>` from `blit<float>`. */
#define MAX_BRACKET_BYTES 12
#define ANONYMOUS "(anonymous namespace)::"

/* The signs of an operator are no brackets. */
static const char *
skip_operator (const char *start, const char *at)
{
  if (!g_str_has_prefix (at, "operator")
      || (at > start && (g_ascii_isalnum (at[-1]) || at[-1] == '_')))
    return at;
  at += strlen ("operator");
  if (g_str_has_prefix (at, "()"))
    return at + 2;
  if (at[0] == ' ')
    return at + strcspn (at, "(<");
  at += strspn (at, "<>=!+-*/%&|^~,[]");
  return at[0] == ' ' ? at + 1 : at;
}

/* The end of the word, the character or the brackets at `at`; NULL if those never close. */
static const char *
skip_part (const char *start, const char *at)
{
  guint depth = 0;

  do
    {
      const char *after = skip_operator (start, at);

      if (*at == '\0')
        return NULL;
      if (after == at && strchr ("<({", *at) != NULL)
        depth++;
      else if (after == at && strchr (">)}", *at) != NULL && depth > 0)
        depth--;
      at = MAX (after, at + 1);
    }
  while (depth > 0);
  return at;
}

char *
weft_short_name (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  g_autoptr (GString) out = g_string_new (NULL);
  /* Only the name of a template starts with its return type. */
  gboolean has_return_type = strstr (name, ">(") != NULL;
  gsize after_label = 0;

  if (strstr (name, "::") == NULL && !has_return_type)
    return g_strdup (name);

  for (const char *at = name, *end; *at != '\0'; at = end)
    {
      if (g_str_has_prefix (at, ANONYMOUS))
        {
          end = at + strlen (ANONYMOUS);
          continue;
        }
      if ((end = skip_part (name, at)) == NULL)
        return g_strdup (name);

      /* Of a lambda, only the parameters are long. */
      if (*at == '{')
        end = at + 1;

      /* A callback is named "TOPIC: FUNCTION". */
      if (*at == ' ' && at > name && at[-1] == ':')
        after_label = g_string_append_c (out, ' ')->len;
      else if (*at == ' ' && has_return_type && strstr (at, ": ") == NULL)
        g_string_truncate (out, after_label);
      else if (strchr ("<(", *at) != NULL && end - at > MAX_BRACKET_BYTES)
        g_string_append (out, *at == '<' ? "<…>" : "(…)");
      else
        g_string_append_len (out, at, end - at);
      has_return_type &= *at != '(';
    }
  return g_strdup (out->str);
}

gboolean
weft_short_name_suits_column (const char *key)
{
  return g_strcmp0 (key, "name") == 0 || g_strcmp0 (key, "detail") == 0;
}

const char *
weft_short_name_get_tail (const char *short_name)
{
  const char *tail = short_name;

  g_return_val_if_fail (short_name != NULL, NULL);

  if (strstr (short_name, ": ") != NULL)
    return short_name;
  for (const char *at = short_name; at != NULL && *at != '\0'; at = skip_part (short_name, at))
    if (g_str_has_prefix (at, "::") && at[2] != '\0')
      tail = at + 2;
  return tail;
}
