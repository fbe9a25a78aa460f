#include "core/formats/legacy/lttng0/weft-lttng0-marker.h"

#include <string.h>

#define CONVERSIONS "diuoxXcps"

typedef struct
{
  char letter; /* 0 if there is no conversion */
  guint size;
  gboolean big_endian;
  gboolean in_header;
} Conversion;

typedef struct
{
  const WeftLttng0Marker *marker;
  const WeftLttng0Layout *layout;
  gboolean is_compact;
  WeftSchema *schema;
  WeftType *payload;
  GHashTable *names;
  guint n_fields;
} Builder;

gboolean
weft_lttng0_marker_is_sound (const WeftLttng0Marker *self)
{
  const guint sizes[] = { self->int_size, self->long_size, self->pointer_size, self->size_t_size,
                          MAX (self->alignment, 1) };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    if (sizes[i] == 0 || sizes[i] > 8 || (sizes[i] & (sizes[i] - 1)) != 0)
      return FALSE;
  return TRUE;
}

static guint
parse_length (const WeftLttng0Marker *marker, const char **at, gboolean is_stored)
{
  char letter = *(*at)++;

  if (letter == 'l' && **at == 'l')
    letter = g_ascii_toupper (*(*at)++);
  if (letter == 'h')
    return 2;
  if (letter == 'l')
    return marker->long_size;
  if (letter == 'L')
    return 8;
  if (letter == 'z' || letter == 'Z')
    return marker->size_t_size;
  if (letter == 't')
    return marker->pointer_size;
  if (is_stored && letter != '\0' && strchr ("1248", letter) != NULL)
    return letter - '0';
  (*at)--;
  return marker->int_size;
}

/* `at` is after the "#" or "%". Like the tracer, this swallows any character as the conversion. */
static Conversion
parse_conversion (const WeftLttng0Marker *marker, const char **at, gboolean is_stored)
{
  gsize n_flags = strspn (*at, is_stored ? "nb" : "-+ #0");
  Conversion conversion = { .big_endian = memchr (*at, 'n', n_flags) != NULL,
                            .in_header = memchr (*at, 'b', n_flags) != NULL };
  char letter;

  *at += n_flags;
  conversion.size = parse_length (marker, at, is_stored);
  if ((letter = **at) == '\0')
    return conversion;

  (*at)++;
  if (strchr (CONVERSIONS, letter) != NULL)
    conversion.letter = letter;
  if (letter == 'c')
    conversion.size = 1;
  if (letter == 'p')
    conversion.size = marker->pointer_size;
  return conversion;
}

/* The first word of `text` that a space ends, without the list that some have in brackets. */
static const char *
make_name (Builder *self, const char *text, const char *end)
{
  const char *space;
  g_autofree char *name = NULL;

  while (text < end && *text == ' ')
    text++;
  self->n_fields++;
  if ((space = memchr (text, ' ', end - text)) != NULL && *text != '(')
    name = g_utf8_make_valid (text, (gssize) MIN ((gsize) (space - text), strcspn (text, " (")));
  else
    name = g_strdup_printf ("field %u", self->n_fields);

  if (g_hash_table_contains (self->names, name))
    {
      g_autofree char *repeated = name;

      name = g_strdup_printf ("%s_%u", repeated, self->n_fields);
    }
  text = weft_schema_intern (self->schema, name);
  g_hash_table_add (self->names, (char *) text);
  return text;
}

static WeftType *
add_integer (Builder *self, const char *name, guint bits, GError **error)
{
  WeftType *type = weft_schema_new_type (self->schema, WEFT_TYPE_INTEGER, error);

  if (type != NULL)
    {
      type->bits = bits;
      type->big_endian = self->layout->big_endian != 0;
      weft_type_add_member (self->payload, name, type, NULL);
    }
  return type;
}

/* Passes the header's word, whose top bits are the field `name` unless that is NULL. */
static WeftType *
add_header_word (Builder *self, const char *name, GError **error)
{
  guint shift = self->layout->data_shift;
  WeftType *field;

  if (name == NULL)
    return add_integer (self, NULL, 32, error);
  if (!self->layout->big_endian && add_integer (self, NULL, shift, error) == NULL)
    return NULL;
  if ((field = add_integer (self, name, 32 - shift, error)) == NULL)
    return NULL;
  return self->layout->big_endian && add_integer (self, NULL, shift, error) == NULL ? NULL : field;
}

static gboolean
add_field (Builder *self, const char *name, Conversion stored, Conversion source, GError **error)
{
  Conversion used = stored.letter != 0 && source.letter != 's' ? stored : source;
  gboolean starts_compact = self->is_compact && self->n_fields == 1;
  gboolean in_header =
      starts_compact && used.in_header && used.letter != 's' && self->layout->data_shift < 32;
  WeftType *type;

  if (starts_compact && !in_header && add_header_word (self, NULL, error) == NULL)
    return FALSE;

  if (used.letter == 's')
    {
      if ((type = weft_schema_new_type (self->schema, WEFT_TYPE_STRING, error)) != NULL)
        weft_type_add_member (self->payload, name, type, NULL);
      return type != NULL;
    }
  if ((type = in_header ? add_header_word (self, name, error)
                        : add_integer (self, name, 8 * used.size, error))
      == NULL)
    return FALSE;

  type->is_signed = used.letter == 'd' || used.letter == 'i';
  if (strchr ("xXp", used.letter) != NULL || strchr ("xXp", source.letter) != NULL)
    type->base = 16;
  else if (used.letter == 'o' || source.letter == 'o')
    type->base = 8;
  if (!in_header)
    {
      type->big_endian |= used.big_endian != 0;
      type->align = 8
                    * weft_lttng0_layout_align (self->layout, used.size,
                                                self->is_compact ? 0 : self->marker->alignment);
    }
  return TRUE;
}

WeftType *
weft_lttng0_marker_build_payload (const WeftLttng0Marker *marker,
                                  const WeftLttng0Layout *layout,
                                  gboolean is_compact,
                                  WeftSchema *schema,
                                  GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  Builder self = {
    marker, layout, is_compact, schema, weft_schema_new_type (schema, WEFT_TYPE_STRUCT, error),
    names
  };
  const char *text = marker->format, *at = text;
  Conversion stored = { 0 };

  if (self.payload == NULL)
    return NULL;

  while (*(at += strcspn (at, "#%")) != '\0')
    {
      const char *mark = at++;
      Conversion source;

      if (*at == *mark)
        at++;
      else if (*mark == '#')
        stored = parse_conversion (marker, &at, TRUE);
      else if ((source = parse_conversion (marker, &at, FALSE)).letter != 0)
        {
          if (!add_field (&self, make_name (&self, text, mark), stored, source, error))
            return NULL;
          stored = (Conversion){ 0 };
          text = at;
        }
    }
  return is_compact && self.n_fields == 0 && add_header_word (&self, NULL, error) == NULL
             ? NULL
             : self.payload;
}
