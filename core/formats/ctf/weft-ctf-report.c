/* How the metadata parsers say what is wrong. */
#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"
#include "core/formats/ctf/weft-ctf-metadata.h"

/* A cause may quote a name of any length. */
#define MAX_CAUSE_BYTES 300
/* One slip in a generator repeats on thousands of lines. */
#define MAX_REMARKS 20

static char *
format_place (const WeftCtfMetadata *self, int line)
{
  return line > 0 ? g_strdup_printf ("%s:%d", self->name, line) : g_strdup (self->name);
}

G_GNUC_PRINTF (1, 0)
static char *
format_cause (const char *format, va_list arguments)
{
  char cause[MAX_CAUSE_BYTES];

  g_vsnprintf (cause, sizeof cause, format, arguments);
  return g_utf8_make_valid (cause, -1);
}

G_GNUC_PRINTF (4, 0)
static void
set_error (WeftCtfMetadata *self, WeftError code, int line, const char *format, va_list arguments)
{
  g_autofree char *place = format_place (self, line);
  g_autofree char *cause = format_cause (format, arguments);

  if (self->error != NULL)
    return;

  g_set_error (&self->error, WEFT_ERROR, code, "%s: %s", place, cause);
  self->error_line = line;
}

G_GNUC_PRINTF (4, 0)
static void
add_diagnostic (WeftCtfMetadata *self,
                WeftDiagnosticKind kind,
                int line,
                const char *format,
                va_list arguments)
{
  g_autofree char *place = NULL;
  g_autofree char *cause = NULL;

  if (self->error != NULL || self->n_remarks[kind == WEFT_DIAGNOSTIC_NOTE]++ >= MAX_REMARKS)
    return;

  place = format_place (self, line);
  cause = format_cause (format, arguments);
  weft_diagnostics_add (self->diagnostics, kind, WEFT_PLACE (place, -1), 0, "%s", cause);
}

gboolean
weft_ctf_fail (WeftCtfMetadata *self, int line, const char *format, ...)
{
  va_list arguments;

  g_return_val_if_fail (self != NULL, FALSE);

  va_start (arguments, format);
  set_error (self, WEFT_ERROR_METADATA, line, format, arguments);
  va_end (arguments);
  return FALSE;
}

gboolean
weft_ctf_fail_limit (WeftCtfMetadata *self, int line, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  set_error (self, WEFT_ERROR_LIMIT, line, format, arguments);
  va_end (arguments);
  return FALSE;
}

gboolean
weft_ctf_fail_nesting (WeftCtfMetadata *self, int line)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return weft_ctf_fail_limit (self, line, _ ("types nest deeper than the limit of %d levels"),
                              WEFT_MAX_NESTING);
}

gboolean
weft_ctf_fail_unfinished (WeftCtfMetadata *self, int line, const char *cause)
{
  g_return_val_if_fail (self != NULL, FALSE);

  self->is_unfinished |= self->error == NULL;
  return weft_ctf_fail (self, line, "%s", cause);
}

void
weft_ctf_complain (WeftCtfMetadata *self, int line, const char *format, ...)
{
  va_list arguments;

  g_return_if_fail (self != NULL);

  va_start (arguments, format);
  add_diagnostic (self, WEFT_DIAGNOSTIC_METADATA, line, format, arguments);
  va_end (arguments);
}

void
weft_ctf_note (WeftCtfMetadata *self, int line, const char *format, ...)
{
  va_list arguments;

  g_return_if_fail (self != NULL);

  va_start (arguments, format);
  add_diagnostic (self, WEFT_DIAGNOSTIC_NOTE, line, format, arguments);
  va_end (arguments);
}

void
weft_ctf_excuse_error (WeftCtfMetadata *self)
{
  g_return_if_fail (self != NULL);

  g_autoptr (GError) error = NULL;

  if (!g_error_matches (self->error, WEFT_ERROR, WEFT_ERROR_METADATA))
    return;

  error = g_steal_pointer (&self->error);
  weft_ctf_complain (self, self->error_line, "%s",
                     strstr (error->message + strlen (self->name), ": ") + 2);
}

void
weft_ctf_complain_of_cut (WeftCtfMetadata *self, int line)
{
  g_return_if_fail (self != NULL);

  if (!self->growing)
    weft_ctf_complain (self, line, _ ("the file ends within a declaration, which is left out"));
}

guint32
weft_ctf_limit_width (WeftCtfMetadata *self, int line, guint64 bits)
{
  g_return_val_if_fail (self != NULL, 0);

  if (bits > WEFT_MAX_INTEGER_BITS)
    weft_ctf_fail_limit (self, line, _ ("a number exceeds the limit of %d bits"),
                         WEFT_MAX_INTEGER_BITS);
  return MIN (bits, WEFT_MAX_INTEGER_BITS);
}

WeftType *
weft_ctf_new_type (WeftCtfMetadata *self, int line, WeftSchema *schema, WeftTypeKind kind)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (schema != NULL, NULL);

  g_autoptr (GError) error = NULL;
  WeftType *type = weft_schema_new_type (schema, kind, &error);

  if (type == NULL)
    weft_ctf_fail_limit (self, line, "%s", error->message);
  return type;
}

gboolean
weft_ctf_count_ranges (WeftCtfMetadata *self, int line, guint64 n_ranges)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->n_ranges += n_ranges) <= WEFT_MAX_RANGES
         || weft_ctf_fail_limit (
             self, line, _ ("the types expand to more than the limit of %d labels and ranges"),
             WEFT_MAX_RANGES);
}
