/* Checked access to the properties of JSON objects. */
#include <glib/gi18n-lib.h>

#include "core/formats/ctf/json/weft-ctf2-reader.h"

gboolean
weft_ctf2_refuse (WeftCtf2Reader *self, const char *key)
{
  return weft_ctf_fail (self->metadata, self->line, _ ("“%s” has a value that it cannot have"),
                        key);
}

gboolean
weft_ctf2_require (WeftCtf2Reader *self, json_object *object, const char *key)
{
  return json_object_object_get (object, key) != NULL
         || weft_ctf_fail (self->metadata, self->line, _ ("“%s” is missing"), key);
}

const char *
weft_ctf2_pick_key (json_object *object, const char *key, const char *old_key)
{
  return json_object_object_get (object, key) == NULL
                 && json_object_object_get (object, old_key) != NULL
             ? old_key
             : key;
}

json_object *
weft_ctf2_get (WeftCtf2Reader *self, json_object *object, const char *key, json_type type)
{
  json_object *value = json_object_object_get (object, key);

  if (value == NULL || json_object_is_type (value, type))
    return value;

  weft_ctf2_refuse (self, key);
  return NULL;
}

const char *
weft_ctf2_get_text (WeftCtf2Reader *self, json_object *object, const char *key)
{
  return weft_schema_intern (
      self->schema, json_object_get_string (weft_ctf2_get (self, object, key, json_type_string)));
}

guint64
weft_ctf2_get_unsigned (WeftCtf2Reader *self,
                        json_object *object,
                        const char *key,
                        guint64 fallback)
{
  json_object *value = weft_ctf2_get (self, object, key, json_type_int);

  if (value != NULL && json_object_get_int64 (value) < 0)
    weft_ctf2_refuse (self, key);
  return value != NULL ? json_object_get_uint64 (value) : fallback;
}

guint
weft_ctf2_get_choice (WeftCtf2Reader *self,
                      json_object *object,
                      const char *key,
                      const char *const *choices,
                      guint fallback)
{
  const char *text = json_object_get_string (weft_ctf2_get (self, object, key, json_type_string));

  for (guint i = 0; text != NULL && choices[i] != NULL; i++)
    if (strcmp (choices[i], text) == 0)
      return i;
  if (text != NULL)
    weft_ctf_fail (self->metadata, self->line, _ ("“%s” cannot be “%s”"), key, text);
  return fallback;
}

static gboolean
get_bound (json_object *range, gsize index, __int128 *bound)
{
  json_object *value = json_object_array_get_idx (range, index);

  *bound = json_object_get_int64 (value);
  if (*bound >= 0)
    *bound = json_object_get_uint64 (value);
  return json_object_is_type (value, json_type_int);
}

void
weft_ctf2_read_ranges (WeftCtf2Reader *self, json_object *set, const char *key, GArray *bounds)
{
  gsize n_ranges = json_object_is_type (set, json_type_array) ? json_object_array_length (set) : 0;

  if (n_ranges == 0)
    weft_ctf2_refuse (self, key);
  if (!weft_ctf_count_ranges (self->metadata, self->line, n_ranges))
    return;

  for (gsize i = 0; i < n_ranges && self->metadata->error == NULL; i++)
    {
      json_object *range = json_object_array_get_idx (set, i);
      __int128 low, high;

      if (json_object_is_type (range, json_type_array) && json_object_array_length (range) == 2
          && get_bound (range, 0, &low) && get_bound (range, 1, &high) && low <= high)
        g_array_append_vals (bounds, &(WeftBounds){ (guint64) low, (guint64) high }, 1);
      else
        weft_ctf2_refuse (self, key);
    }
}
