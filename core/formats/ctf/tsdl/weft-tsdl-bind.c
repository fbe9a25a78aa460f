#include "core/formats/ctf/tsdl/weft-tsdl-bind.h"

#include <glib/gi18n-lib.h>

#include "core/formats/ctf/tsdl/weft-tsdl-attributes.h"
#include "core/formats/ctf/weft-ctf-names.h"

/* The file, a block or a body. Aliases are entered under their own names, and the other three
 * namespaces with their keyword in front. */
typedef struct _Scope Scope;
struct _Scope
{
  const Scope *outer;
  gconstpointer owner;
  WeftTsdlTemplate *compound; /* whose body this is, or NULL */
};

/* The specifiers of one declaration. */
typedef struct
{
  const WeftTsdlSpecifier *first;
  const WeftTsdlSpecifier *end; /* the word that is the first declarator's name, or NULL */
  WeftTsdlTemplate *literal;    /* the type, if it is written out */
  gboolean is_typedef;
} Specifiers;

static gboolean
bind_statements (WeftTsdlBinder *self, const Scope *scope, WeftTsdlStatement *first);
static WeftTsdlTemplate *
bind_type (WeftTsdlBinder *self, const Scope *scope, const WeftTsdlSpecifier *first);

void
weft_tsdl_binder_init (WeftTsdlBinder *self, WeftTsdlTree *tree)
{
  *self = (WeftTsdlBinder){ tree, weft_ctf_names_new (), g_ptr_array_new (),
                            g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref) };
}

void
weft_tsdl_binder_clear (WeftTsdlBinder *self)
{
  g_hash_table_unref (self->names);
  g_ptr_array_unref (self->named);
  g_ptr_array_unref (self->label_sets);
}

static const char *
intern (const WeftTsdlBinder *self, const char *text)
{
  return weft_schema_intern (self->tree->schema, text);
}

const WeftTsdlMember *
weft_tsdl_binder_find_member (const WeftTsdlBinder *self,
                              const WeftTsdlTemplate *type,
                              const char *name)
{
  const WeftTsdlMember *member = weft_ctf_names_find (self->names, type->members_owner, name);
  g_autofree char *escaped = NULL;

  if (member == NULL && name[0] == '_')
    member = weft_ctf_names_find (self->names, type->members_owner, intern (self, name + 1));
  if (member != NULL)
    return member;

  escaped = g_strconcat ("_", name, NULL);
  return weft_ctf_names_find (self->names, type->members_owner, intern (self, escaped));
}

static WeftTsdlTemplate *
find_type (const WeftTsdlBinder *self, const Scope *scope, const char *name)
{
  WeftTsdlTemplate *type = NULL;

  for (; scope != NULL && type == NULL; scope = scope->outer)
    type = weft_ctf_names_find (self->names, scope->owner, name);
  return type;
}

static WeftTsdlTemplate *
require_type (const WeftTsdlBinder *self, const Scope *scope, const char *name, int line)
{
  WeftTsdlTemplate *type = find_type (self, scope, name);

  if (type == NULL)
    weft_ctf_fail (self->tree->metadata, line, _ ("the type “%s” is not defined"), name);
  return type;
}

static void
define_type (WeftTsdlBinder *self,
             const Scope *scope,
             const char *name,
             WeftTsdlTemplate *type,
             int line)
{
  if (!weft_ctf_names_add (self->names, scope->owner, name, type))
    weft_ctf_complain (self->tree->metadata, line,
                       _ ("the type “%s” is defined twice; the first counts"), name);
  else if (scope->outer == NULL)
    g_ptr_array_add (self->named, type);
}

static void
append_word (GString *name, const char *word)
{
  g_string_append (name->len > 0 ? g_string_append_c (name, ' ') : name, word);
}

/* What the specifiers before `end` and the stars are called as a type. */
static const char *
spell_type (const WeftTsdlBinder *self,
            const WeftTsdlSpecifier *first,
            const WeftTsdlSpecifier *end,
            const WeftTsdlWord *stars)
{
  GString *name = g_string_truncate (self->tree->scratch, 0);

  for (const WeftTsdlSpecifier *specifier = first; specifier != end; specifier = specifier->next)
    {
      if (specifier->kind >= WEFT_TSDL_STRUCT)
        append_word (name, specifier->kind == WEFT_TSDL_STRUCT    ? "struct"
                           : specifier->kind == WEFT_TSDL_VARIANT ? "variant"
                                                                  : "enum");
      if (specifier->name != NULL)
        append_word (name, specifier->name->text);
    }
  for (; stars != NULL; stars = stars->next)
    append_word (name, stars->text);
  return intern (self, name->str);
}

/* A path starts where it is written if it can, even if the place of use hides that name. */
static void
set_path (const WeftTsdlBinder *self,
          const Scope *scope,
          WeftTsdlTemplate *type,
          const WeftTsdlValue *path)
{
  if (path->kind != WEFT_TSDL_PATH)
    {
      weft_ctf_fail (self->tree->metadata, path->line, _ ("the name of a field is expected here"));
      return;
    }

  type->path = path;
  type->path_owner = NULL;
  for (; scope != NULL && type->path_owner == NULL; scope = scope->outer)
    if (scope->compound != NULL && scope->compound->layout.kind == WEFT_TYPE_STRUCT
        && weft_ctf_names_find (self->names, scope->compound, path->path->text) != NULL)
      type->path_owner = scope->compound;
}

/* One leading underscore is dropped, unless that would make two members look alike. */
static const char *
choose_shown_name (const WeftTsdlBinder *self, const WeftTsdlTemplate *compound, const char *name)
{
  const char *stripped;

  if (name == NULL || name[0] != '_' || name[1] == '\0')
    return name;

  stripped = intern (self, name + 1);
  if (weft_ctf_names_find (self->names, compound, stripped) == NULL)
    return stripped;
  return stripped[0] == '_' && stripped[1] != '\0'
                 && weft_ctf_names_find (self->names, compound, intern (self, stripped + 1)) == NULL
             ? stripped
             : name;
}

static WeftTsdlTemplate *
bind_body (WeftTsdlBinder *self, const Scope *outer, const WeftTsdlSpecifier *specifier)
{
  WeftTsdlTemplate *type = weft_tsdl_template_new (
      self->tree, specifier->kind == WEFT_TSDL_STRUCT ? WEFT_TYPE_STRUCT : WEFT_TYPE_VARIANT,
      specifier->line);

  bind_statements (self, &(Scope){ outer, specifier, type }, specifier->body);
  for (WeftTsdlMember *member = type->members.first; member != NULL; member = member->next)
    member->shown_name = choose_shown_name (self, type, member->name);
  return type;
}

static WeftTsdlTemplate *
bind_enum (WeftTsdlBinder *self, const Scope *scope, const WeftTsdlSpecifier *specifier)
{
  WeftTsdlTemplate *type = specifier->container != NULL
                               ? bind_type (self, scope, specifier->container)
                               : require_type (self, scope, intern (self, "int"), specifier->line);

  if (type == NULL)
    return NULL;

  type = weft_tsdl_bind_enum (self->tree, specifier, type);
  g_ptr_array_add (self->label_sets, type->layout.labels);
  return type;
}

static void
apply_argument (WeftTsdlBinder *self,
                const Scope *scope,
                const WeftTsdlSpecifier *specifier,
                WeftTsdlTemplate *type)
{
  if (specifier->kind == WEFT_TSDL_VARIANT && type->layout.kind == WEFT_TYPE_VARIANT)
    set_path (self, scope, type, specifier->argument);
  else
    {
      guint64 align = weft_tsdl_value_get_alignment (self->tree, specifier->argument);

      type->layout.align = MAX (type->layout.align, align);
    }
}

/* A struct, variant or enum: its definition, or a reference with an alignment or tag. */
static WeftTsdlTemplate *
bind_compound (WeftTsdlBinder *self, const Scope *scope, const WeftTsdlSpecifier *specifier)
{
  const char *name =
      specifier->name != NULL ? spell_type (self, specifier, specifier->next, NULL) : NULL;
  WeftTsdlTemplate *type;

  if (specifier->has_body)
    type = specifier->kind == WEFT_TSDL_ENUM ? bind_enum (self, scope, specifier)
                                             : bind_body (self, scope, specifier);
  else if ((type = require_type (self, scope, name, specifier->line)) != NULL)
    {
      type->is_used = TRUE;
      type = weft_tsdl_template_copy (self->tree, type);
    }

  if (type != NULL && specifier->argument != NULL)
    apply_argument (self, scope, specifier, type);
  if (type != NULL && specifier->has_body && name != NULL)
    define_type (self, scope, name, type, specifier->line);
  return type;
}

/* NULL for a specifier that only names a type. */
static WeftTsdlTemplate *
bind_literal (WeftTsdlBinder *self, const Scope *scope, const WeftTsdlSpecifier *specifier)
{
  switch (specifier->kind)
    {
    case WEFT_TSDL_INTEGER:
      return weft_tsdl_bind_integer (self->tree, specifier);
    case WEFT_TSDL_REAL:
      return weft_tsdl_bind_real (self->tree, specifier);
    case WEFT_TSDL_STRING:
      return weft_tsdl_bind_string (self->tree, specifier);
    case WEFT_TSDL_WORD:
      return strcmp (specifier->name->text, "string") == 0
                 ? weft_tsdl_bind_string (self->tree, specifier)
                 : NULL;
    default:
      return specifier->has_body || specifier->argument != NULL
                 ? bind_compound (self, scope, specifier)
                 : NULL;
    }
}

/* `is_lone` allows several definitions in a row, for a declaration that declares nothing else. */
static gboolean
bind_specifiers (WeftTsdlBinder *self, const Scope *scope, Specifiers *specifiers, gboolean is_lone)
{
  guint n_types = 0;

  for (const WeftTsdlSpecifier *specifier = specifiers->first;
       specifier != specifiers->end && self->tree->metadata->error == NULL;
       specifier = specifier->next)
    {
      WeftTsdlTemplate *literal = bind_literal (self, scope, specifier);

      if (literal != NULL)
        specifiers->literal = literal;
      if (specifier->kind == WEFT_TSDL_TYPEDEF)
        specifiers->is_typedef = TRUE;
      else if (specifier->kind != WEFT_TSDL_WORD || strcmp (specifier->name->text, "const") != 0)
        n_types++;
    }

  if (specifiers->literal != NULL && n_types > 1 && !is_lone)
    weft_ctf_fail (self->tree->metadata, specifiers->first->line,
                   _ ("two types follow each other; a “;” may be missing"));
  return self->tree->metadata->error == NULL;
}

static WeftTsdlTemplate *
bind_declarator (WeftTsdlBinder *self,
                 const Scope *scope,
                 const Specifiers *specifiers,
                 const WeftTsdlDeclarator *declarator)
{
  WeftTsdlTemplate *type = specifiers->literal;

  if (type == NULL || declarator->stars != NULL)
    type = require_type (self, scope,
                         spell_type (self, specifiers->first, specifiers->end, declarator->stars),
                         specifiers->first->line);

  for (const WeftTsdlValue *length = declarator->lengths.first; type != NULL && length != NULL;
       length = length->next)
    {
      WeftTsdlTemplate *array = weft_tsdl_template_new (
          self->tree, type->is_character ? WEFT_TYPE_TEXT : WEFT_TYPE_ARRAY, length->line);

      if (type->is_character)
        array->layout.align = 8;
      else
        array->element = type;
      if (length->kind == WEFT_TSDL_PATH)
        set_path (self, scope, array, length);
      else
        array->layout.length =
            weft_tsdl_value_get_number (self->tree, length, "[]", 0, G_MAXUINT64);
      type = array;
    }

  if (type != NULL && declarator->bits != NULL)
    type = weft_tsdl_bind_bit_field (self->tree, type, declarator->bits);
  return self->tree->metadata->error == NULL ? type : NULL;
}

static WeftTsdlTemplate *
bind_type (WeftTsdlBinder *self, const Scope *scope, const WeftTsdlSpecifier *first)
{
  Specifiers specifiers = { first };

  return bind_specifiers (self, scope, &specifiers, FALSE)
             ? bind_declarator (self, scope, &specifiers, &(WeftTsdlDeclarator){ 0 })
             : NULL;
}

static void
check_not_reserved (WeftTsdlBinder *self, const WeftTsdlWord *word, WeftTsdlWordKind most, int line)
{
  if (word->kind > most)
    weft_ctf_complain (self->tree->metadata, line, _ ("the keyword “%s” is used as a name"),
                       word->text);
}

static void
bind_alias (WeftTsdlBinder *self, const Scope *scope, const WeftTsdlStatement *statement)
{
  Specifiers specifiers = { statement->specifiers };
  WeftTsdlTemplate *type;

  if (!bind_specifiers (self, scope, &specifiers, FALSE)
      || (type = bind_declarator (self, scope, &specifiers, statement->declarators)) == NULL)
    return;

  if (statement->alias->next == NULL)
    check_not_reserved (self, statement->alias, WEFT_TSDL_C_TYPE, statement->line);
  define_type (self, scope, weft_tsdl_tree_join (self->tree, statement->alias, ' '), type,
               statement->line);
}

static void
add_member (WeftTsdlBinder *self,
            WeftTsdlTemplate *compound,
            const char *name,
            WeftTsdlTemplate *type,
            int line)
{
  const WeftTsdlMember *last = compound->members.last;
  WeftTsdlMember *member =
      WEFT_TSDL_NEW (self->tree, WeftTsdlMember, .name = name,
                     .index = last != NULL ? last->index + 1 : 0, .type = type);

  compound->members = weft_tsdl_list_append (compound->members, member);
  if (name != NULL && !weft_ctf_names_add (self->names, compound, name, member))
    weft_ctf_complain (self->tree->metadata, line, _ ("two fields are called “%s”"), name);
}

/* The last specifier, if it is in fact the name of the first declarator. */
static const WeftTsdlSpecifier *
find_declared_word (const WeftTsdlBinder *self,
                    const Scope *scope,
                    const WeftTsdlStatement *statement)
{
  const WeftTsdlSpecifier *last = statement->specifiers;

  while (last->next != NULL)
    last = last->next;
  if (statement->declarators->name != NULL || last == statement->specifiers
      || last->kind != WEFT_TSDL_WORD)
    return NULL;
  if (statement->declarators->bits != NULL
      && find_type (self, scope, spell_type (self, statement->specifiers, NULL, NULL)) != NULL)
    return NULL;
  return last;
}

static void
bind_declaration (WeftTsdlBinder *self, const Scope *scope, const WeftTsdlStatement *statement)
{
  const WeftTsdlDeclarator *first = statement->declarators;
  Specifiers specifiers = { statement->specifiers, find_declared_word (self, scope, statement) };
  gboolean is_lone = specifiers.end == NULL && first->name == NULL && first->bits == NULL;

  if (!bind_specifiers (self, scope, &specifiers, is_lone))
    return;
  if (is_lone)
    {
      if (specifiers.first->kind < WEFT_TSDL_STRUCT || first->next != NULL
          || first->lengths.first != NULL
          || (scope->compound != NULL && specifiers.first->name == NULL))
        weft_ctf_fail (self->tree->metadata, statement->line,
                       _ ("a declaration lacks its type or its name"));
      return;
    }

  for (const WeftTsdlDeclarator *declarator = first; declarator != NULL;
       declarator = declarator->next)
    {
      const WeftTsdlWord *name =
          declarator == first && specifiers.end != NULL ? specifiers.end->name : declarator->name;
      WeftTsdlTemplate *type = bind_declarator (self, scope, &specifiers, declarator);

      if (type == NULL)
        return;
      if (declarator->stars == NULL && declarator->lengths.first == NULL
          && declarator->bits == NULL)
        specifiers.literal = type;

      if (name != NULL)
        check_not_reserved (self, name, WEFT_TSDL_IDENTIFIER, statement->line);
      if (specifiers.is_typedef && name != NULL)
        define_type (self, scope, name->text, type, statement->line);
      else if (scope->compound != NULL)
        add_member (self, scope->compound, name != NULL ? name->text : NULL, type, statement->line);
      else
        weft_ctf_complain (self->tree->metadata, statement->line,
                           _ ("a field is declared outside any struct"));
    }
}

static gboolean
bind_statements (WeftTsdlBinder *self, const Scope *scope, WeftTsdlStatement *first)
{
  for (WeftTsdlStatement *statement = first;
       statement != NULL && self->tree->metadata->error == NULL; statement = statement->next)
    if (statement->kind == WEFT_TSDL_BLOCK)
      bind_statements (self, &(Scope){ scope, statement }, statement->body);
    else if (statement->kind == WEFT_TSDL_SCOPE)
      statement->type = bind_type (self, scope, statement->specifiers);
    else if (statement->kind == WEFT_TSDL_ALIAS)
      bind_alias (self, scope, statement);
    else if (statement->kind == WEFT_TSDL_DECLARATION)
      bind_declaration (self, scope, statement);
  return self->tree->metadata->error == NULL;
}

gboolean
weft_tsdl_binder_run (WeftTsdlBinder *self)
{
  return bind_statements (self, &(Scope){ NULL, self }, self->tree->statements.first);
}
