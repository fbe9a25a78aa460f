#include "ui/session/weft-describe.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"

char *
weft_describe_thread (const char *name, gint64 tid, gboolean hex_id)
{
  GString *text = g_string_new (NULL);

  weft_text_append (text, name, -1, WEFT_ESCAPE_LINE);
  if (*name != '\0')
    g_string_append (text, " (");
  if (hex_id)
    weft_text_append_in_base (text, tid, 16);
  else
    weft_text_append_signed (text, tid);
  if (*name != '\0')
    g_string_append_c (text, ')');
  return g_string_free (text, FALSE);
}

char *
weft_describe_diagnostic (const WeftDiagnostic *diagnostic)
{
  g_return_val_if_fail (diagnostic != NULL, NULL);

  g_autofree char *clause = weft_diagnostic_describe (diagnostic);
  g_autofree char *line = weft_text_line (clause, -1);

  if (diagnostic->cpu >= 0)
    return g_strdup_printf (_ ("CPU %d: %s"), diagnostic->cpu, line);
  line[0] = g_ascii_toupper (line[0]);
  return g_steal_pointer (&line);
}

const char *
weft_describe_bookmark (const WeftBookmark *bookmark)
{
  g_return_val_if_fail (bookmark != NULL, NULL);

  return *bookmark->name != '\0' ? bookmark->name : _ ("Unnamed bookmark");
}

char *
weft_describe_briefly (const char *text, guint max_characters)
{
  const char *end = text;

  for (guint i = 0; i < max_characters && *end != '\0'; i++)
    end = g_utf8_next_char (end);
  return g_strdup_printf ("%.*s%s", (int) (end - text), text, *end != '\0' ? "…" : "");
}

char *
weft_describe_count (guint64 count)
{
  return g_strdup_printf ("%'" G_GUINT64_FORMAT, count);
}
