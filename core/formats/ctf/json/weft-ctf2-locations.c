/* Field locations: the paths to lengths and selectors. */
#include <glib/gi18n-lib.h>

#include "core/formats/ctf/json/weft-ctf2-reader.h"
#include "core/formats/ctf/weft-ctf-names.h"

static const char *const origins[] = {
  "packet-header",
  "packet-context",
  "event-record-header",
  "event-record-common-context",
  "event-record-specific-context",
  "event-record-payload",
  NULL,
};

typedef struct
{
  WeftCtfScope origin; /* WEFT_CTF_N_SCOPES if it is relative */
  guint n_up;
  guint n_names;
  const char *names[WEFT_MAX_NESTING + 1];
} Location;

static gboolean
parse_location (WeftCtf2Reader *self, json_object *json, Location *location)
{
  /* Before the seventh release candidate, it was an array with the origin in front. */
  gboolean is_old = json_object_is_type (json, json_type_array);
  json_object *path = is_old ? json : weft_ctf2_get (self, json, "path", json_type_array);
  const char *old_origin =
      is_old ? json_object_get_string (json_object_array_get_idx (json, 0)) : NULL;

  location->origin = weft_ctf2_get_choice (self, json, "origin", origins, WEFT_CTF_N_SCOPES);
  for (guint i = 0; origins[i] != NULL; i++)
    if (g_strcmp0 (old_origin, origins[i]) == 0)
      location->origin = i;
  if (path == NULL || json_object_array_length (path) > (gsize) 4 * WEFT_MAX_NESTING
      || (is_old && location->origin == WEFT_CTF_N_SCOPES))
    return FALSE;

  for (gsize i = is_old; i < json_object_array_length (path); i++)
    {
      json_object *item = json_object_array_get_idx (path, i);

      if (item == NULL && location->n_names > 0)
        location->n_names--;
      else if (item == NULL)
        location->n_up++;
      else if (json_object_is_type (item, json_type_string)
               && location->n_names < G_N_ELEMENTS (location->names))
        location->names[location->n_names++] =
            weft_schema_intern (self->schema, json_object_get_string (item));
      else
        return FALSE;
    }
  return location->n_names > 0;
}

static gboolean
can_be_source (const WeftType *user, const WeftType *source)
{
  if (user->source != NULL
      && (source->kind != user->source->kind || source->is_signed != user->source->is_signed))
    return FALSE;
  if (source->kind == WEFT_TYPE_BOOLEAN)
    return user->kind == WEFT_TYPE_OPTIONAL && source->bits <= 64;
  return weft_ctf_is_number (source)
         && (!source->is_signed || user->kind == WEFT_TYPE_VARIANT
             || user->kind == WEFT_TYPE_OPTIONAL);
}

/* Follows the names from `index` on, within the finished type `at`. FALSE if one of the fields
 * that they lead to is of the wrong kind. */
static gboolean
link_within (WeftCtf2Reader *self,
             WeftType *user,
             WeftType *at,
             const Location *location,
             guint index)
{
  if (at == NULL)
    return TRUE;
  if (at->kind == WEFT_TYPE_VARIANT || at->kind == WEFT_TYPE_OPTIONAL)
    {
      gboolean linked =
          weft_ctf_count_ranges (self->metadata, self->line, weft_type_n_members (at));

      for (guint i = 0; linked && i < weft_type_n_members (at); i++)
        linked = link_within (self, user, weft_type_member (at, i)->type, location, index);
      return linked;
    }
  if (index < location->n_names)
    return link_within (self, user, weft_ctf_names_find (self->members, at, location->names[index]),
                        location, index + 1);
  if (!can_be_source (user, at))
    return FALSE;

  weft_type_link (user, at);
  return TRUE;
}

static gboolean
link_location (WeftCtf2Reader *self, WeftType *user, const Location *location)
{
  gboolean is_relative = location->origin == WEFT_CTF_N_SCOPES;
  guint level, index = 0;

  if (is_relative ? location->n_up >= self->n_open
                  : location->n_up > 0 || location->origin > self->scope)
    return TRUE;
  if (location->origin < self->scope)
    return link_within (self, user, self->roots[location->origin], location, 0);

  level = is_relative ? self->n_open - 1 - location->n_up : 0;
  for (; index + 1 < location->n_names && level + 1 < self->n_open
         && self->open[level].member == location->names[index];
       level++)
    index++;
  return link_within (self, user, self->open[level].type, location, index);
}

gboolean
weft_ctf2_link (WeftCtf2Reader *self, json_object *class, const char *key, WeftType *type)
{
  Location location = { 0 };
  const char *name;

  if (!weft_ctf2_require (self, class, key))
    return FALSE;
  if (!parse_location (self, json_object_object_get (class, key), &location))
    return weft_ctf2_refuse (self, key);

  name = location.names[location.n_names - 1];
  if (!link_location (self, type, &location))
    return weft_ctf_fail (self->metadata, self->line,
                          _ ("the field “%s” is of the wrong kind for “%s”"), name, key);
  return type->source != NULL
         || weft_ctf_fail (self->metadata, self->line, _ ("no earlier field is called “%s”"), name);
}
