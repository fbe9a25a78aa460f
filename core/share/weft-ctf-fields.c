#include "core/share/weft-ctf-fields.h"

#include "core/base/weft-text.h"

#define HELPER_BYTES 4
/* Further values of a bit map stay without labels. */
#define MAX_LABELLED_VALUES 1024

struct _WeftCtfFields
{
  GHashTable *helped; /* the arrays and variants that follow a field of their own */
  GMutex lock;
  GHashTable *bit_maps; /* for each, the set of its values */
};

/* A struct, as far as it has been declared. */
typedef struct _Scope Scope;
struct _Scope
{
  const Scope *outer;
  GHashTable *names;
  GHashTable *names_by_type;
};

static void declare_members (WeftCtfFields *self,
                             GString *out,
                             const Scope *outer,
                             const WeftMember *members,
                             guint n_members,
                             const char *const *taken);
static void declare_nested (WeftCtfFields *self,
                            GString *out,
                            const Scope *scope,
                            const WeftType *type,
                            const char *declarator);

WeftCtfFields *
weft_ctf_fields_new (void)
{
  WeftCtfFields *self = g_new0 (WeftCtfFields, 1);

  self->helped = g_hash_table_new (NULL, NULL);
  self->bit_maps = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_hash_table_unref);
  g_mutex_init (&self->lock);
  return self;
}

void
weft_ctf_fields_free (WeftCtfFields *self)
{
  g_hash_table_unref (self->helped);
  g_hash_table_unref (self->bit_maps);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
weft_ctf_put_number (GString *out, guint64 number, guint n_bytes)
{
  number = GUINT64_TO_LE (number);
  weft_text_put (out, (const char *) &number, n_bytes);
}

void
weft_ctf_put_quoted (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  for (; *text != '\0'; text++)
    if ((guchar) *text < ' ')
      g_string_append_printf (out, "\\%03o", (guint) *text);
    else
      g_string_append_printf (out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
  g_string_append_c (out, '"');
}

char *
weft_ctf_make_identifier (const char *text)
{
  static const char *const keywords[] = {
    "align",    "callsite",  "const",   "char",           "clock",   "double", "enum",
    "env",      "event",     "float",   "floating_point", "integer", "int",    "long",
    "short",    "signed",    "stream",  "string",         "struct",  "trace",  "typedef",
    "unsigned", "typealias", "variant", "_Imaginary",     "void",    "_Bool",  "_Complex",
    "",         NULL
  };
  gboolean needs_prefix = g_ascii_isdigit (*text) || g_strv_contains (keywords, text);

  return g_strcanon (g_strconcat (needs_prefix ? "_" : "", text, NULL),
                     G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static gboolean
is_choice (const WeftType *type)
{
  return type->kind == WEFT_TYPE_VARIANT || type->kind == WEFT_TYPE_OPTIONAL;
}

static gboolean
is_number (const WeftType *type)
{
  return type->kind <= WEFT_TYPE_BOOLEAN && !weft_type_is_wide_integer (type);
}

static guint
count_bytes (const WeftType *type)
{
  if (type->kind == WEFT_TYPE_REAL)
    return type->bits == 32 && type->exponent_bits == 8 ? 4 : 8;
  return type->kind == WEFT_TYPE_BOOLEAN ? 1 : type->bits == 0 ? 8 : (type->bits + 7) / 8;
}

/* The label of the selector that stands for just this option, and can be its name; or NULL. */
static const char *
find_label (const WeftType *selector, const GArray *ranges)
{
  const char *name = NULL;
  g_autofree char *identifier = NULL;
  guint n_found = 0;

  for (guint i = 0; name == NULL && i < selector->labels->len; i++)
    if (memcmp (&g_array_index (selector->labels, WeftLabel, i).bounds, ranges->data,
                sizeof (WeftBounds))
        == 0)
      name = g_array_index (selector->labels, WeftLabel, i).name;

  for (guint i = 0; name != NULL && i < selector->labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (selector->labels, WeftLabel, i);

      if (g_str_equal (label->name, name)
          && (n_found == ranges->len
              || memcmp (&label->bounds, &g_array_index (ranges, WeftBounds, n_found++),
                         sizeof (WeftBounds))
                     != 0))
        return NULL;
    }
  if (name == NULL || n_found < ranges->len)
    return NULL;
  identifier = weft_ctf_make_identifier (name);
  return g_str_equal (identifier, name) ? name : NULL;
}

static gboolean
can_be_selected (const WeftMember *option)
{
  return option->selectors != NULL && option->selectors->len > 0;
}

static gboolean
labels_name_options (const WeftType *type)
{
  gboolean any = FALSE;

  if (type->kind != WEFT_TYPE_VARIANT || type->source->labels == NULL
      || type->source->labels_are_bits)
    return FALSE;

  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (can_be_selected (weft_type_member (type, i)))
      {
        if (find_label (type->source, weft_type_member (type, i)->selectors) == NULL)
          return FALSE;
        any = TRUE;
      }
  return any;
}

static gboolean
needs_reference (const WeftType *type)
{
  return is_choice (type)
         || (type->kind == WEFT_TYPE_ARRAY && (type->source != NULL || type->prefix != NULL));
}

gboolean
weft_ctf_type_has_references (const WeftType *type)
{
  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (weft_ctf_type_has_references (weft_type_member (type, i)->type))
      return TRUE;
  return type != NULL && (needs_reference (type) || weft_ctf_type_has_references (type->element));
}

/* The name by which `type` can refer to its own length or selector; or NULL. */
static const char *
find_reference (const Scope *scope, const WeftType *type)
{
  const char *name;

  if (scope == NULL || !needs_reference (type) || type->source == NULL)
    return NULL;
  if ((name = g_hash_table_lookup (scope->names_by_type, type->source)) != NULL)
    return (is_choice (type) ? labels_name_options (type) : !type->source->is_signed) ? name : NULL;

  name = find_reference (scope->outer, type);
  return name != NULL && !g_hash_table_contains (scope->names, name) ? name : NULL;
}

static void
put_label (GString *out, const WeftType *type, const char *name, WeftBounds bounds)
{
  const guint64 ends[] = { bounds.low, bounds.high };

  g_string_append (out, out->len > 0 ? ", " : "");
  weft_ctf_put_quoted (out, name);
  for (guint i = 0; i < (bounds.low == bounds.high ? 1 : 2); i++)
    {
      g_string_append (out, i == 0 ? " = " : " ... ");
      if (type->is_signed)
        weft_text_append_signed (out, (gint64) ends[i]);
      else
        weft_text_append_unsigned (out, ends[i]);
    }
}

static GString *
list_labels (WeftCtfFields *self, const WeftType *type)
{
  GString *out = g_string_new (type->kind == WEFT_TYPE_BOOLEAN ? "\"false\", \"true\"" : "");
  GHashTable *seen = g_hash_table_lookup (self->bit_maps, type);
  g_autoptr (GList) values = seen != NULL ? g_hash_table_get_keys (seen) : NULL;

  for (guint i = 0; type->labels != NULL && i < type->labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (type->labels, WeftLabel, i);

      if (!type->labels_are_bits)
        put_label (out, type, label->name, label->bounds);
      for (const GList *link = values; link != NULL; link = link->next)
        {
          guint64 value = *(const guint64 *) link->data;

          if (weft_type_label_applies (type, label, value))
            put_label (out, type, label->name, (WeftBounds){ value, value });
        }
    }
  return out;
}

static void
declare_number (WeftCtfFields *self, GString *out, const WeftType *type)
{
  g_autoptr (GString) labels = list_labels (self, type);

  g_string_append_printf (out, "%sinteger { size = %u; align = 8; signed = %d; base = %d; }",
                          labels->len > 0 ? "enum : " : "", count_bytes (type) * 8, type->is_signed,
                          type->base);
  if (labels->len > 0)
    g_string_append_printf (out, " { %s }", labels->str);
}

static void
declare_options (WeftCtfFields *self, GString *out, const Scope *scope, const WeftType *type)
{
  gboolean is_helped = g_hash_table_contains (self->helped, type);

  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      const WeftMember *option = weft_type_member (type, i);
      g_autofree char *numbered = g_strdup_printf ("option%u", i + 1);

      if (is_helped || can_be_selected (option))
        declare_nested (self, out, scope, option->type,
                        is_helped ? numbered : find_label (type->source, option->selectors));
    }
  g_string_append (out, is_helped ? "struct { } none;\n" : "");
}

static void
declare (WeftCtfFields *self,
         GString *out,
         const Scope *scope,
         const WeftType *type,
         const char *declarator,
         const char *reference)
{
  if (type->kind == WEFT_TYPE_ARRAY)
    {
      g_autofree char *longer =
          reference != NULL
              ? g_strdup_printf ("%s[%s]", declarator, reference)
              : g_strdup_printf ("%s[%" G_GUINT64_FORMAT "]", declarator, type->length);

      declare_nested (self, out, scope, type->element, longer);
      return;
    }

  if (is_number (type))
    declare_number (self, out, type);
  else if (type->kind == WEFT_TYPE_REAL)
    g_string_append_printf (out, "floating_point { exp_dig = %d; mant_dig = %d; align = 8; }",
                            count_bytes (type) == 4 ? 8 : 11, count_bytes (type) == 4 ? 24 : 53);
  else if (type->kind == WEFT_TYPE_STRUCT)
    {
      g_string_append (out, "struct {\n");
      if (weft_type_n_members (type) > 0)
        declare_members (self, out, scope, weft_type_member (type, 0), type->members->len, NULL);
      g_string_append (out, "}");
    }
  else if (is_choice (type))
    {
      g_string_append_printf (out, "variant <%s> {\n", reference);
      declare_options (self, out, scope, type);
      g_string_append (out, "}");
    }
  else
    g_string_append (out, "string");
  g_string_append_printf (out, " %s;\n", declarator);
}

/* An element or an option has no place for a second field, unless it becomes a struct. */
static void
declare_nested (WeftCtfFields *self,
                GString *out,
                const Scope *scope,
                const WeftType *type,
                const char *declarator)
{
  const char *reference = find_reference (scope, type);

  if (reference != NULL || !needs_reference (type))
    declare (self, out, scope, type, declarator, reference);
  else
    {
      g_string_append (out, "struct {\n");
      declare_members (self, out, scope, &(WeftMember){ "value", (WeftType *) type }, 1, NULL);
      g_string_append_printf (out, "} %s;\n", declarator);
    }
}

/* Readers drop the first underscore, which keeps a name from being a keyword. */
static const char *
take_name (const Scope *scope, const char *wanted, const char *suffix)
{
  g_autofree char *raw = g_strconcat ("_", wanted, suffix, NULL);
  g_autofree char *base = weft_ctf_make_identifier (raw);
  char *name = g_strdup (base);

  for (guint n = 2; g_hash_table_contains (scope->names, name); n++)
    {
      g_free (name);
      name = g_strdup_printf ("%s_%u", base, n);
    }
  g_hash_table_add (scope->names, name);
  return name;
}

static const char *
declare_helper (WeftCtfFields *self, GString *out, const Scope *scope, const WeftMember *member)
{
  const WeftType *type = member->type;
  const char *name = take_name (scope, member->name, is_choice (type) ? "_tag" : "_length");

  g_hash_table_add (self->helped, member->type);
  g_string_append_printf (out, "%sinteger { size = %d; align = 8; }",
                          is_choice (type) ? "enum : " : "", HELPER_BYTES * 8);
  if (is_choice (type))
    {
      g_string_append (out, " { none");
      for (guint i = 0; i < weft_type_n_members (type); i++)
        g_string_append_printf (out, ", option%u", i + 1);
      g_string_append (out, " }");
    }
  g_string_append_printf (out, " %s;\n", name);
  return name;
}

static void
declare_members (WeftCtfFields *self,
                 GString *out,
                 const Scope *outer,
                 const WeftMember *members,
                 guint n_members,
                 const char *const *taken)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) names_by_type = g_hash_table_new (NULL, NULL);
  Scope scope = { outer, names, names_by_type };

  for (; taken != NULL && *taken != NULL; taken++)
    take_name (&scope, *taken, "");
  for (const WeftMember *member = members; member < members + n_members; member++)
    {
      const char *name, *reference;

      if (member->name == NULL)
        continue;
      name = take_name (&scope, member->name, "");
      if ((reference = find_reference (&scope, member->type)) == NULL
          && needs_reference (member->type))
        reference = declare_helper (self, out, &scope, member);
      declare (self, out, &scope, member->type, name, reference);
      g_hash_table_insert (names_by_type, member->type, (char *) name);
    }
}

void
weft_ctf_fields_declare (WeftCtfFields *self,
                         GString *out,
                         const WeftType *type,
                         const char *const *taken)
{
  if (weft_type_n_members (type) > 0)
    declare_members (self, out, NULL, weft_type_member (type, 0), type->members->len, taken);
}

static void
note_bit_map (WeftCtfFields *self, const WeftValue *value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GHashTable *seen = g_hash_table_lookup (self->bit_maps, value->type);

  if (seen == NULL)
    g_hash_table_insert (self->bit_maps, (gpointer) value->type,
                         seen = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL));
  if (g_hash_table_size (seen) < MAX_LABELLED_VALUES && !g_hash_table_contains (seen, &value->u))
    g_hash_table_add (seen, g_memdup2 (&value->u, sizeof value->u));
}

/* The option, from 1, that a decoded value's type stands for; 0 if it is none of them. */
static guint
find_option (const WeftType *choice, const WeftType *decoded)
{
  for (guint i = 0; is_choice (choice) && i < weft_type_n_members (choice); i++)
    if (weft_type_member (choice, i)->type == decoded
        || find_option (weft_type_member (choice, i)->type, decoded) > 0)
      return i + 1;
  return 0;
}

static guint64
get_real_bits (const WeftValue *value)
{
  union
  {
    float binary32;
    guint32 bits;
  } pun = { (float) value->real };

  return count_bytes (value->type) == 4 ? pun.bits : value->u;
}

static void
encode (WeftCtfFields *self, GString *out, const WeftType *type, const WeftValue *value)
{
  if (G_LIKELY (is_number (type)))
    {
      weft_ctf_put_number (out, type->kind == WEFT_TYPE_BOOLEAN ? value->u != 0 : value->u,
                           count_bytes (type));
      if (type->labels_are_bits)
        note_bit_map (self, value);
    }
  else if (type->kind == WEFT_TYPE_REAL)
    weft_ctf_put_number (out, get_real_bits (value), count_bytes (type));
  else if (type->kind == WEFT_TYPE_STRUCT)
    weft_ctf_fields_encode (self, out, type, weft_value_first_child (value));
  else if (type->kind == WEFT_TYPE_ARRAY)
    {
      if (needs_reference (type) && g_hash_table_contains (self->helped, type))
        weft_ctf_put_number (out, value->n_children, HELPER_BYTES);
      for (const WeftValue *child = weft_value_first_child (value); child < value + value->span;
           child = weft_value_next_sibling (child))
        encode (self, out, type->element, child);
    }
  else if (is_choice (type))
    {
      guint option = find_option (type, value->type);

      if (g_hash_table_contains (self->helped, type))
        weft_ctf_put_number (out, option, HELPER_BYTES);
      if (option > 0)
        encode (self, out, weft_type_member (type, option - 1)->type, value);
    }
  else
    {
      if (type->kind == WEFT_TYPE_STRING || type->kind == WEFT_TYPE_TEXT)
        weft_text_put (out, (const char *) value->bytes, value->length);
      else
        weft_value_append_bytes (out, value);
      weft_text_put (out, "", 1);
    }
}

const WeftValue *
weft_ctf_fields_encode (WeftCtfFields *self,
                        GString *out,
                        const WeftType *type,
                        const WeftValue *first)
{
  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (weft_type_member (type, i)->name != NULL)
      {
        encode (self, out, weft_type_member (type, i)->type, first);
        first = weft_value_next_sibling (first);
      }
  return first;
}
