#include "core/formats/legacy/ctf-draft/weft-draft-schema.h"

#include <glib/gi18n-lib.h>

#include "core/formats/legacy/weft-legacy.h"

#define TYPE1_ID_BITS 5
#define TYPE1_TIME_BITS 27
#define TYPE1_EXTENDED 31
#define TYPE2_EXTENDED 65535

#define FAIL(self, node, ...)                                                                      \
  (weft_draft_fail ((self)->types.syntax, (node)->line, (self)->types.error, __VA_ARGS__) != NULL)

typedef struct
{
  WeftDraftTypes types;
  const WeftClock *clock;
  GHashTable *sections;
  GHashTable *contexts; /* section's name -> the type of its events' context */
  GHashTable *seen;     /* what makes a declaration unique -> its block */
} Builder;

/* Takes the next integer at its natural alignment. */
static guint64
take_aligned (WeftEventHeader *header, guint size, WeftDraftMode mode)
{
  weft_header_align (header, MIN (size, mode.word_bits / 8));
  return weft_header_take (header, size, mode.big_endian);
}

static void
read_type1 (WeftEventHeader *header, WeftDraftMode mode)
{
  guint32 word = take_aligned (header, 4, mode);

  header->id = mode.big_endian ? word >> TYPE1_TIME_BITS : word & TYPE1_EXTENDED;
  header->clock = weft_clock_extend (header->clock, mode.big_endian ? word : word >> TYPE1_ID_BITS,
                                     TYPE1_TIME_BITS);
  if (header->id == TYPE1_EXTENDED)
    {
      header->id = take_aligned (header, 4, mode);
      header->clock = take_aligned (header, 8, mode);
    }
}

static void
read_type2 (WeftEventHeader *header, WeftDraftMode mode)
{
  header->clock = weft_clock_extend (header->clock, take_aligned (header, 4, mode), 32);
  header->id = take_aligned (header, 2, mode);
  if (header->id == TYPE2_EXTENDED)
    {
      header->clock = take_aligned (header, 8, mode);
      header->id = take_aligned (header, 4, mode);
    }
}

static gboolean
read_header (const WeftStream *stream, guint packet, WeftEventHeader *header)
{
  const WeftDraftSection *section = stream->format_data;

  (section->is_type2 ? read_type2 : read_type1) (header, section->mode);
  header->time = weft_time_clamp (header->clock);
  if (section->can_skip)
    {
      WeftEventHeader ahead = *header;

      header->body_bits = 8 * (gint64) (2 + weft_header_take (&ahead, 2, section->mode.big_endian));
    }
  return header->position <= header->limit;
}

static gboolean
declares (const WeftDraftNode *block, const char *word)
{
  return g_str_equal (block->text, word);
}

/* Takes `key`. The metadata of several CPUs may repeat a declaration, but not contradict it. */
static gboolean
check_new (Builder *self, char *key, const WeftDraftNode *block, gboolean *is_new)
{
  g_autofree char *owned = key;
  const WeftDraftNode *earlier = g_hash_table_lookup (self->seen, key);

  if ((*is_new = earlier == NULL))
    g_hash_table_insert (self->seen, g_steal_pointer (&owned), (gpointer) block);
  return earlier == NULL || weft_draft_node_equal (earlier, block)
         || FAIL (self, block, _ ("this contradicts the declaration in line %u"), earlier->line);
}

static gboolean
add_type (Builder *self, const WeftDraftNode *block)
{
  gboolean is_new;

  if (block->name == NULL)
    return FAIL (self, block, _ ("the type lacks its name"));
  g_hash_table_insert (self->types.declared, (char *) block->name, (gpointer) block);
  return check_new (self, g_strconcat ("type ", block->name, NULL), block, &is_new);
}

static gboolean
add_size_context (Builder *self, WeftStreamClass *class)
{
  WeftType *size = weft_schema_new_type (self->types.schema, WEFT_TYPE_INTEGER, self->types.error);

  if (size == NULL
      || (class->event_context =
              weft_schema_new_type (self->types.schema, WEFT_TYPE_STRUCT, self->types.error))
             == NULL)
    return FALSE;
  size->bits = 16;
  size->align = MIN (size->bits, self->types.mode.word_bits);
  size->big_endian = self->types.mode.big_endian != 0;
  weft_type_add_member (class->event_context, "event_size", size, NULL);
  return TRUE;
}

/* The draft has no syntax for this; its next revision has the first of these. */
static const WeftDraftNode *
find_context_type (const WeftDraftNode *event)
{
  const WeftDraftNode *type = weft_draft_node_get (event, "context_type");
  const WeftDraftNode *context = weft_draft_node_get (event, "context");

  if (type != NULL || context == NULL)
    return type;
  return context->kind != WEFT_DRAFT_BLOCK || weft_draft_node_get (context, "parent") != NULL
             ? context
             : weft_draft_node_get (context, "fields");
}

static gboolean
add_section (Builder *self, const WeftDraftNode *block)
{
  const WeftDraftNode *event = weft_draft_node_get (block, "event");
  const WeftDraftNode *header_type = weft_draft_node_get (event, "header_type");
  const WeftDraftNode *size =
      weft_draft_node_get (weft_draft_node_get (event, "context"), "event_size");
  const WeftDraftNode *context = find_context_type (event);
  gboolean has_size = size != NULL && (size->number != 0 || g_strcmp0 (size->text, "true") == 0);
  const char *name = weft_draft_node_text (weft_draft_node_get (block, "name"));
  WeftDraftSection section = { .mode = self->types.mode };
  WeftStreamClass *class;
  gboolean is_new;

  if (name == NULL)
    return FAIL (self, block, _ ("the section lacks its name"));
  if (!check_new (self, g_strconcat ("section ", name, NULL), block, &is_new))
    return FALSE;
  if (!is_new)
    return TRUE;

  section.is_type2 = g_strcmp0 (weft_draft_node_text (header_type), "type2") == 0;
  if (header_type != NULL && !section.is_type2 && g_strcmp0 (header_type->text, "type1") != 0)
    return FAIL (self, header_type, _ ("“%s” must be one of: %s"), "header_type", "type1, type2");

  section.class = class =
      weft_schema_add_stream_class (self->types.schema, g_hash_table_size (self->sections));
  section.can_skip = has_size && context == NULL && section.mode.word_bits == 8;
  class->clock = self->clock;
  class->read_header = read_header;
  g_hash_table_insert (self->sections, (char *) name, g_memdup2 (&section, sizeof section));
  g_hash_table_insert (self->contexts, (char *) name, (gpointer) context);
  return !has_size || add_size_context (self, class);
}

static gboolean
add_event (Builder *self, const WeftDraftNode *block)
{
  const char *name = weft_draft_node_text (weft_draft_node_get (block, "name"));
  const char *section_name = weft_draft_node_text (weft_draft_node_get (block, "section"));
  const WeftDraftNode *id = weft_draft_node_get (block, "id"),
                      *fields = weft_draft_node_get (block, "fields"), *context;
  const WeftDraftSection *section;
  WeftEventClass *class;
  gboolean is_new;

  if (name == NULL || section_name == NULL || id == NULL || id->kind != WEFT_DRAFT_NUMBER)
    return FAIL (self, block, _ ("an event needs a name, a section and a number as its id"));
  if ((section = g_hash_table_lookup (self->sections, section_name)) == NULL)
    return FAIL (self, block, _ ("the section “%s” is not declared"), section_name);
  if (!check_new (self,
                  g_strdup_printf ("event %" G_GUINT64_FORMAT " %s", id->number, section_name),
                  block, &is_new))
    return FALSE;
  if (!is_new)
    return TRUE;

  class = weft_schema_add_event_class (self->types.schema, (WeftStreamClass *) section->class,
                                       id->number, name);
  context = g_hash_table_lookup (self->contexts, section_name);
  return (context == NULL
          || (class->context = weft_draft_types_build_struct (&self->types, context, "context"))
                 != NULL)
         && (fields == NULL
             || (class->payload = weft_draft_types_build_struct (&self->types, fields, "value"))
                    != NULL);
}

/* Declarations may be appended while tracing, so they can come in any order. */
static gboolean
add_declarations (Builder *self)
{
  static const struct
  {
    const char *word;
    gboolean (*add) (Builder *self, const WeftDraftNode *block);
  } passes[] = { { "abstract_type", add_type },
                 { "type", add_type },
                 { "section", add_section },
                 { "event", add_event } };
  const GPtrArray *declarations = self->types.syntax->declarations;

  for (guint pass = 0; pass < G_N_ELEMENTS (passes); pass++)
    for (guint i = 0; i < declarations->len; i++)
      if (declares (declarations->pdata[i], passes[pass].word)
          && !passes[pass].add (self, declarations->pdata[i]))
        return FALSE;
  return TRUE;
}

WeftSchema *
weft_draft_schema_build (const WeftDraftSyntax *syntax,
                         WeftDraftMode mode,
                         GHashTable *sections,
                         GError **error)
{
  g_autoptr (WeftSchema) schema = weft_schema_new ("CTF draft of 2010");
  g_autoptr (GHashTable) declared = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) contexts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Builder self = { { syntax, declared, mode, schema, error },
                   weft_schema_add_clock (schema, "clock"),
                   sections,
                   contexts,
                   seen };

  weft_schema_add_env (schema, "alignment",
                       mode.word_bits == 8    ? "packed"
                       : mode.word_bits == 32 ? "natural, 32 bits"
                                              : "natural, 64 bits");
  if (!add_declarations (&self))
    return NULL;
  if (weft_schema_seal (schema, error))
    return g_steal_pointer (&schema);
  g_prefix_error (error, "%s: ", syntax->file);
  return NULL;
}

void
weft_draft_list_word_sizes (const WeftDraftSyntax *syntax, guint sizes[4])
{
  gboolean prefers_natural = FALSE;
  guint stated = 0, n = 0;

  for (guint i = 0; i < syntax->nodes->len; i++)
    {
      const WeftDraftNode *block = g_ptr_array_index (syntax->nodes, i);
      const WeftDraftNode *align = weft_draft_node_get (block, "align"),
                          *word = weft_draft_node_get (block, "word_size");

      prefers_natural |= align != NULL && align->number > 8;
      if (word != NULL && g_strcmp0 (block->text, "trace") == 0
          && (word->number == 32 || word->number == 64))
        stated = word->number;
    }

  if (!prefers_natural)
    sizes[n++] = 8;
  for (guint bits = 64; bits >= 32; bits /= 2)
    if (stated == 0 || stated == bits)
      sizes[n++] = bits;
  if (prefers_natural)
    sizes[n++] = 8;
  sizes[n] = 0;
}
