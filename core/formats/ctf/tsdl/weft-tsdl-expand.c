#include "core/formats/ctf/tsdl/weft-tsdl-expand.h"

#include <glib/gi18n-lib.h>

#include "core/formats/ctf/tsdl/weft-tsdl-attributes.h"
#include "core/formats/ctf/weft-ctf-names.h"

#define NOT_FOUND ((WeftTsdlInstance){ NULL, NULL })
#define CLOSED G_MAXUINT

static const char *const scope_prefixes[WEFT_CTF_N_SCOPES] = {
  "trace.packet.header.",  "stream.packet.context.", "stream.event.header.",
  "stream.event.context.", "event.context.",         "event.fields.",
};

static WeftType *expand (WeftTsdlExpander *self, WeftTsdlTemplate *template, const char *name);

static WeftCtfMetadata *
get_metadata (const WeftTsdlExpander *self)
{
  return self->binder->tree->metadata;
}

/* Follows `words` from `at`, which is the open compound at `level`, or else CLOSED. */
static WeftTsdlInstance
descend (const WeftTsdlExpander *self, WeftTsdlInstance at, guint level, const WeftTsdlWord *words)
{
  for (; words != NULL && at.type != NULL; words = words->next)
    {
      const WeftTsdlMember *member =
          weft_tsdl_binder_find_member (self->binder, at.template, words->text);
      guint n_done = weft_type_n_members (at.type);

      if (member == NULL || member->index > n_done)
        return NOT_FOUND;

      if (member->index == n_done)
        at = ++level < self->n_open ? self->open[level] : NOT_FOUND;
      else if (level != CLOSED && at.type->kind == WEFT_TYPE_VARIANT)
        return NOT_FOUND;
      else
        {
          at = (WeftTsdlInstance){ member->type, weft_type_member (at.type, member->index)->type };
          level = CLOSED;
        }
    }
  return level == CLOSED ? at : NOT_FOUND;
}

/* WEFT_CTF_N_SCOPES for a relative path. */
static WeftCtfScope
find_origin (const WeftTsdlValue *path)
{
  WeftCtfScope scope = 0;

  while (scope < WEFT_CTF_N_SCOPES && !g_str_has_prefix (path->text, scope_prefixes[scope]))
    scope++;
  return scope;
}

static WeftTsdlInstance
follow_absolute_path (const WeftTsdlExpander *self, WeftCtfScope origin, const WeftTsdlWord *words)
{
  for (const char *c = scope_prefixes[origin]; *c != '\0'; c++)
    if (*c == '.')
      words = words->next;

  if (origin == self->scope)
    return descend (self, self->open[0], 0, words);
  return origin < self->scope ? descend (self, self->roots[origin], CLOSED, words) : NOT_FOUND;
}

static WeftTsdlInstance
follow_path (const WeftTsdlExpander *self, const WeftTsdlTemplate *user)
{
  const WeftTsdlWord *words = user->path->path;
  WeftCtfScope origin = find_origin (user->path);
  WeftTsdlInstance found = NOT_FOUND;

  if (origin < WEFT_CTF_N_SCOPES)
    return follow_absolute_path (self, origin, words);

  for (guint level = self->n_open; level-- > 0 && found.type == NULL;)
    if (self->open[level].template->members_owner == user->path_owner)
      found = descend (self, self->open[level], level, words);
  for (guint level = self->n_open; level-- > 0 && found.type == NULL;)
    found = descend (self, self->open[level], level, words);
  for (guint scope = self->scope; scope-- > 0 && found.type == NULL;)
    found = descend (self, self->roots[scope], CLOSED, words);
  return found;
}

static gboolean
take_length_from_env (WeftTsdlExpander *self, const WeftTsdlValue *path, WeftType *type)
{
  WeftTsdlTree *tree = self->binder->tree;
  const WeftTsdlStatement *entry = weft_ctf_names_find (
      self->binder->names, &self->env, weft_tsdl_tree_join (tree, path->path->next, '.'));

  if (entry == NULL)
    return weft_ctf_fail (tree->metadata, path->line, _ ("“%s” is not defined"), path->text);

  type->length = weft_tsdl_get_number (tree, entry, 0, G_MAXUINT64, 0);
  return tree->metadata->error == NULL;
}

static gboolean
link_source (WeftTsdlExpander *self, const WeftTsdlTemplate *template, WeftType *type)
{
  const WeftTsdlValue *path = template->path;
  gboolean is_tag = type->kind == WEFT_TYPE_VARIANT;
  WeftType *source;

  /* These two are left to a place of use. */
  if (self->scope == WEFT_CTF_N_SCOPES && (path == NULL || find_origin (path) < WEFT_CTF_N_SCOPES))
    return TRUE;
  if (path == NULL)
    return weft_ctf_fail (get_metadata (self), template->line, _ ("a variant has no tag"));
  if (!is_tag && g_str_has_prefix (path->text, "env."))
    return take_length_from_env (self, path, type);

  if ((source = follow_path (self, template).type) == NULL)
    return weft_ctf_fail (get_metadata (self), path->line, _ ("no earlier field is called “%s”"),
                          path->text);
  if (is_tag && source->labels == NULL)
    return weft_ctf_fail (get_metadata (self), path->line, _ ("the tag “%s” is not an enumeration"),
                          path->text);
  if (!weft_ctf_is_number (source))
    return weft_ctf_fail (get_metadata (self), path->line, _ ("the length “%s” is not an integer"),
                          path->text);
  if (!is_tag && source->is_signed)
    weft_ctf_note (get_metadata (self), path->line, _ ("the length “%s” is signed"), path->text);

  weft_type_link (type, source);
  return TRUE;
}

static gboolean
select_options (WeftTsdlExpander *self, const WeftTsdlTemplate *template, WeftType *variant)
{
  const GArray *labels = variant->source->labels;
  gboolean selects_any = FALSE;

  if (!weft_ctf_count_ranges (get_metadata (self), template->line, labels->len))
    return FALSE;

  for (guint i = 0; i < labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (labels, WeftLabel, i);
      const WeftTsdlMember *member =
          weft_tsdl_binder_find_member (self->binder, template, label->name);
      WeftMember *option;

      if (member == NULL)
        continue;

      option = &g_array_index (variant->members, WeftMember, member->index);
      if (option->selectors == NULL)
        option->selectors = g_array_new (FALSE, FALSE, sizeof (WeftBounds));
      g_array_append_val (option->selectors, label->bounds);
      selects_any = TRUE;
    }
  if (!selects_any)
    weft_ctf_complain (get_metadata (self), template->line,
                       _ ("no label of the tag “%s” names an option"), template->path->text);
  return TRUE;
}

static gboolean
expand_members (WeftTsdlExpander *self, const WeftTsdlTemplate *template, WeftType *type)
{
  const WeftTsdlMember *member = template->members.first;
  WeftType *member_type;

  self->open[self->n_open++] = (WeftTsdlInstance){ template, type };
  for (; member != NULL && (member_type = expand (self, member->type, member->shown_name)) != NULL;
       member = member->next)
    weft_type_add_member (type, member->shown_name, member_type, NULL);
  self->n_open--;

  return member == NULL && (type->source == NULL || select_options (self, template, type));
}

static gboolean
expand_content (WeftTsdlExpander *self, const WeftTsdlTemplate *template, WeftType *type)
{
  if ((template->path != NULL || type->kind == WEFT_TYPE_VARIANT)
      && !link_source (self, template, type))
    return FALSE;
  if (type->kind == WEFT_TYPE_STRUCT || type->kind == WEFT_TYPE_VARIANT)
    return expand_members (self, template, type);
  return template->element == NULL
         || (type->element = expand (self, template->element, NULL)) != NULL;
}

static WeftType *
expand (WeftTsdlExpander *self, WeftTsdlTemplate *template, const char *name)
{
  WeftType *type;
  gboolean expanded;

  if (self->depth > WEFT_MAX_NESTING)
    {
      weft_ctf_fail_nesting (get_metadata (self), template->line);
      return NULL;
    }
  if ((type = weft_ctf_new_type (get_metadata (self), template->line, self->schema,
                                 template->layout.kind))
      == NULL)
    return NULL;

  template->is_used = TRUE;
  *type = template->layout;
  if (type->labels != NULL)
    g_array_ref (type->labels);
  if (template->native_order)
    type->big_endian = self->big_endian;

  self->depth++;
  expanded = expand_content (self, template, type);
  self->depth--;
  if (!expanded)
    return NULL;

  weft_tsdl_assign_role (self, name, (WeftTsdlInstance){ template, type });
  return type;
}

WeftType *
weft_tsdl_expand_scope (WeftTsdlExpander *self, WeftCtfScope scope, const WeftTsdlStatement *entry)
{
  self->scope = scope;
  self->roots[scope] = NOT_FOUND;
  if (entry == NULL || get_metadata (self)->error != NULL)
    return NULL;

  if (entry->kind != WEFT_TSDL_SCOPE || entry->type->layout.kind != WEFT_TYPE_STRUCT)
    weft_ctf_fail (get_metadata (self), entry->line, _ ("“%s” must be a struct"), entry->name);
  else
    self->roots[scope] = (WeftTsdlInstance){ entry->type, expand (self, entry->type, NULL) };
  return self->roots[scope].type;
}

void
weft_tsdl_check_unused (WeftTsdlExpander *self)
{
  WeftCtfMetadata *metadata = get_metadata (self);
  g_autoptr (WeftSchema) scratch = weft_schema_new ("");
  WeftSchema *schema = self->schema;

  self->schema = scratch;
  self->scope = WEFT_CTF_N_SCOPES;
  memset (self->roots, 0, sizeof self->roots);

  /* Backwards, so that a type is seen within its users before it is seen alone. */
  for (guint i = self->binder->named->len; i-- > 0 && metadata->error == NULL;)
    {
      WeftTsdlTemplate *template = g_ptr_array_index (self->binder->named, i);

      if (!template->is_used && expand (self, template, NULL) == NULL)
        weft_ctf_excuse_error (metadata);
    }
  self->schema = schema;
}
