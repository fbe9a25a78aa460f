/* The last pass: blocks become clocks, stream classes and event classes. */
#include "core/formats/ctf/tsdl/weft-tsdl.h"

#include <glib/gi18n-lib.h>

#include "core/formats/ctf/tsdl/weft-tsdl-attributes.h"
#include "core/formats/ctf/tsdl/weft-tsdl-expand.h"
#include "core/formats/ctf/weft-ctf-names.h"

#define MAX_LOG_LEVEL 14

typedef struct
{
  WeftTsdlInstance roots[WEFT_CTF_EVENT_CONTEXT];
} StreamScopes;

typedef struct
{
  WeftTsdlTree *tree;
  WeftCtfMetadata *metadata;
  WeftSchema *schema;
  WeftTsdlExpander expander;
  const WeftTsdlStatement *trace;
  GArray *stream_scopes; /* by class index */
} Reader;

typedef void (*BlockFunc) (Reader *self, const WeftTsdlStatement *block);

static void
read_env (Reader *self, const WeftTsdlStatement *block)
{
  for (WeftTsdlStatement *entry = block->body; entry != NULL; entry = entry->next)
    if (entry->kind == WEFT_TSDL_SCOPE
        || (entry->kind == WEFT_TSDL_ATTRIBUTE && entry->value->kind == WEFT_TSDL_PATH
            && entry->value->path->next != NULL))
      weft_ctf_note (self->metadata, entry->line, _ ("“%s” is neither a string nor an integer"),
                     entry->name);
    else if (entry->kind == WEFT_TSDL_ATTRIBUTE
             && weft_ctf_names_add (self->expander.binder->names, &self->expander.env, entry->name,
                                    entry))
      weft_schema_add_env (self->schema, entry->name, weft_tsdl_get_text (self->tree, entry));
}

static void
read_clock (Reader *self, const WeftTsdlStatement *block)
{
  enum
  {
    NAME,
    UUID,
    DESCRIPTION,
    FREQUENCY,
    SECONDS,
    CYCLES,
    ABSOLUTE,
    PRECISION,
    N_ENTRIES
  };
  static const char *const names[] = { "name",   "uuid",     "description", "freq", "offset_s",
                                       "offset", "absolute", "precision",   NULL };
  const WeftTsdlStatement *entries[N_ENTRIES];
  WeftTsdlTree *tree = self->tree;
  const char *name;
  WeftClock *clock;
  guint8 uuid[16];

  weft_tsdl_find_entries (tree, block->body, names, entries);
  if ((name = weft_tsdl_get_string (tree, entries[NAME])) == NULL)
    weft_ctf_complain (self->metadata, block->line, _ ("“%s” is missing"), "name");

  clock = weft_schema_add_clock (self->schema, name != NULL ? name : "");
  if (!weft_ctf_names_add (self->expander.binder->names, &self->expander.clocks, clock->name,
                           clock))
    weft_ctf_complain (self->metadata, block->line,
                       _ ("the clock “%s” is defined twice; the first counts"), clock->name);
  if (weft_tsdl_get_uuid (tree, entries[UUID], uuid))
    clock->identity = weft_tsdl_get_text (tree, entries[UUID]);
  clock->description = weft_tsdl_get_string (tree, entries[DESCRIPTION]);
  weft_tsdl_check_kind (tree, entries[PRECISION], WEFT_TSDL_NUMBER);
  clock->absolute = weft_tsdl_get_boolean (tree, entries[ABSOLUTE]);
  clock->frequency =
      weft_tsdl_get_number (tree, entries[FREQUENCY], 1, G_MAXUINT64, WEFT_NS_PER_SECOND);
  /* Tracers print negative offsets as unsigned numbers. */
  clock->offset_seconds =
      (gint64) weft_tsdl_get_number (tree, entries[SECONDS], G_MININT64, G_MAXUINT64, 0);
  clock->offset_cycles =
      (gint64) weft_tsdl_get_number (tree, entries[CYCLES], G_MININT64, G_MAXUINT64, 0);
}

static void
read_trace (Reader *self, const WeftTsdlStatement *block)
{
  enum
  {
    MAJOR,
    MINOR,
    UUID,
    BYTE_ORDER_,
    HEADER,
    N_ENTRIES
  };
  static const char *const names[] = {
    "major", "minor", "uuid", "byte_order", "packet.header", NULL
  };
  const WeftTsdlStatement *entries[N_ENTRIES];
  int order, packet_order = self->metadata->packet_byte_order;

  if (self->trace != NULL)
    {
      weft_ctf_complain (self->metadata, block->line, _ ("“%s” is given twice; the first counts"),
                         "trace");
      return;
    }

  self->trace = block;
  weft_tsdl_find_entries (self->tree, block->body, names, entries);
  if (weft_tsdl_get_number (self->tree, entries[MAJOR], 0, G_MAXUINT64, 0) != 1
      || weft_tsdl_get_number (self->tree, entries[MINOR], 0, G_MAXUINT64, 0) != 8)
    weft_ctf_note (self->metadata, block->line, _ ("the version is not given as 1.8"));

  order = weft_tsdl_get_byte_order (self->tree, entries[BYTE_ORDER_]);
  if (order == WEFT_TSDL_NATIVE_ORDER && packet_order == 0)
    weft_ctf_fail (self->metadata, block->line,
                   _ ("the trace’s “byte_order” must be “le” or “be”"));
  else if (packet_order != 0 && order != packet_order)
    weft_ctf_complain (self->metadata, block->line,
                       _ ("the trace’s “byte_order” is not that of the metadata’s packets"));

  self->expander.big_endian =
      (order != WEFT_TSDL_NATIVE_ORDER ? order : packet_order) == G_BIG_ENDIAN;
  self->schema->has_uuid = weft_tsdl_get_uuid (self->tree, entries[UUID], self->schema->uuid);
  self->schema->packet_header =
      weft_tsdl_expand_scope (&self->expander, WEFT_CTF_PACKET_HEADER, entries[HEADER]);
}

static void
read_stream (Reader *self, const WeftTsdlStatement *block)
{
  enum
  {
    ID,
    PACKET_CONTEXT,
    HEADER,
    CONTEXT,
    N_ENTRIES
  };
  static const char *const names[] = { "id", "packet.context", "event.header", "event.context",
                                       NULL };
  const WeftTsdlStatement *entries[N_ENTRIES];
  WeftTsdlExpander *expander = &self->expander;
  WeftStreamClass *class;

  weft_tsdl_find_entries (self->tree, block->body, names, entries);
  class = weft_schema_add_stream_class (
      self->schema, weft_tsdl_get_number (self->tree, entries[ID], 0, G_MAXUINT64, 0));
  if (class == NULL)
    {
      weft_ctf_complain (self->metadata, block->line,
                         _ ("an earlier stream has the same id; the first counts"));
      return;
    }
  if (class->index == 1
      && !weft_type_has_role (self->schema->packet_header, WEFT_ROLE_STREAM_CLASS))
    weft_ctf_complain (self->metadata, block->line,
                       _ ("there are several streams, but packets have no “stream_id”"));

  expander->stream_class = class;
  class->packet_context =
      weft_tsdl_expand_scope (expander, WEFT_CTF_PACKET_CONTEXT, entries[PACKET_CONTEXT]);
  class->event_header = weft_tsdl_expand_scope (expander, WEFT_CTF_EVENT_HEADER, entries[HEADER]);
  class->event_context =
      weft_tsdl_expand_scope (expander, WEFT_CTF_STREAM_CONTEXT, entries[CONTEXT]);
  g_array_append_vals (self->stream_scopes, expander->roots, 1);
}

static WeftStreamClass *
find_stream_of_event (Reader *self, const WeftTsdlStatement *block, const WeftTsdlStatement *id)
{
  WeftStreamClass *class;

  if (id == NULL && self->schema->stream_classes->len == 1)
    return g_ptr_array_index (self->schema->stream_classes, 0);

  class = weft_schema_find_stream_class (self->schema,
                                         weft_tsdl_get_number (self->tree, id, 0, G_MAXUINT64, 0));
  if (id == NULL)
    weft_ctf_complain (self->metadata, block->line, _ ("“%s” is missing"), "stream_id");
  else if (class == NULL)
    weft_ctf_complain (self->metadata, id->line,
                       _ ("an event’s stream is not defined; the event is left out"));
  return class;
}

static void
read_event (Reader *self, const WeftTsdlStatement *block)
{
  enum
  {
    NAME,
    ID,
    STREAM,
    FIELDS,
    CONTEXT,
    LOG_LEVEL,
    URI,
    N_ENTRIES
  };
  static const char *const names[] = { "name",    "id",       "stream_id",     "fields",
                                       "context", "loglevel", "model.emf.uri", NULL };
  const WeftTsdlStatement *entries[N_ENTRIES];
  WeftTsdlExpander *expander = &self->expander;
  WeftStreamClass *stream_class;
  WeftEventClass *class;
  const char *name;

  weft_tsdl_find_entries (self->tree, block->body, names, entries);
  if ((name = weft_tsdl_get_string (self->tree, entries[NAME])) == NULL)
    weft_ctf_complain (self->metadata, block->line, _ ("“%s” is missing"), "name");
  weft_tsdl_check_kind (self->tree, entries[URI], WEFT_TSDL_QUOTED);
  if ((stream_class = find_stream_of_event (self, block, entries[STREAM])) == NULL)
    return;

  class = weft_schema_add_event_class (
      self->schema, stream_class, weft_tsdl_get_number (self->tree, entries[ID], 0, G_MAXUINT64, 0),
      name);
  if (class == NULL)
    {
      weft_ctf_complain (self->metadata, block->line,
                         _ ("the event “%s” has the id of an earlier one; the first counts"),
                         name != NULL ? name : "");
      return;
    }
  if (stream_class->event_classes->len == 2
      && !weft_type_has_role (stream_class->event_header, WEFT_ROLE_EVENT_ID))
    weft_ctf_complain (self->metadata, block->line,
                       _ ("there are several events, but their header has no “id”"));

  if (entries[LOG_LEVEL] != NULL && entries[LOG_LEVEL]->kind == WEFT_TSDL_ATTRIBUTE
      && entries[LOG_LEVEL]->value->kind == WEFT_TSDL_NUMBER)
    {
      __int128 level =
          weft_tsdl_get_number (self->tree, entries[LOG_LEVEL], G_MININT64, G_MAXUINT64, -1);

      class->log_level = level >= 0 && level <= MAX_LOG_LEVEL ? (int) level : -1;
    }

  expander->stream_class = stream_class;
  memcpy (expander->roots, &g_array_index (self->stream_scopes, StreamScopes, stream_class->index),
          sizeof (StreamScopes));
  class->context = weft_tsdl_expand_scope (expander, WEFT_CTF_EVENT_CONTEXT, entries[CONTEXT]);
  class->payload = weft_tsdl_expand_scope (expander, WEFT_CTF_PAYLOAD, entries[FIELDS]);
}

static void
read_blocks (Reader *self, const char *name, BlockFunc read)
{
  name = weft_schema_intern (self->schema, name);
  for (const WeftTsdlStatement *block = self->tree->statements.first;
       block != NULL && self->metadata->error == NULL; block = block->next)
    if (block->kind == WEFT_TSDL_BLOCK && block->name == name)
      read (self, block);
}

/* Returns whether any event is declared. */
static gboolean
check_block_names (WeftTsdlTree *tree)
{
  static const char *const known[] = {
    "event", "callsite", "stream", "trace", "env", "clock", NULL
  };
  gboolean has_event = FALSE;

  for (const WeftTsdlStatement *block = tree->statements.first; block != NULL; block = block->next)
    if (block->kind == WEFT_TSDL_BLOCK && !g_strv_contains (known, block->name))
      weft_ctf_fail (tree->metadata, block->line, _ ("there is no kind of block called “%s”"),
                     block->name);
    else if (block->kind == WEFT_TSDL_BLOCK)
      has_event |= strcmp (block->name, "event") == 0;
  return has_event;
}

/* Blocks may come in any order, so each kind is read after those that it refers to. */
static void
read_schema (WeftTsdlBinder *binder)
{
  WeftTsdlTree *tree = binder->tree;
  g_autoptr (GArray) stream_scopes = g_array_new (FALSE, FALSE, sizeof (StreamScopes));
  Reader self = {
    tree, tree->metadata, tree->schema, { binder, tree->schema }, NULL, stream_scopes
  };

  read_blocks (&self, "env", read_env);
  read_blocks (&self, "clock", read_clock);
  read_blocks (&self, "trace", read_trace);
  if (self.trace == NULL)
    weft_ctf_fail_unfinished (self.metadata, 1, _ ("there is no “trace” block"));

  read_blocks (&self, "stream", read_stream);
  if (self.schema->stream_classes->len == 0)
    read_stream (&self, &(WeftTsdlStatement){ .kind = WEFT_TSDL_BLOCK });
  read_blocks (&self, "event", read_event);
  if (!self.metadata->growing && tree->cut_line == 0)
    weft_tsdl_check_unused (&self.expander);
}

void
weft_tsdl_read (WeftCtfMetadata *metadata, WeftSchema *schema)
{
  g_auto (WeftTsdlTree) tree;
  g_auto (WeftTsdlBinder) binder;
  gboolean has_event;

  g_return_if_fail (metadata != NULL);
  g_return_if_fail (schema != NULL);

  weft_tsdl_tree_init (&tree, metadata, schema);
  weft_tsdl_binder_init (&binder, &tree);
  if (!weft_tsdl_tree_parse (&tree))
    return;

  has_event = check_block_names (&tree);
  if (tree.cut_line > 0 && !has_event && !metadata->growing)
    weft_ctf_fail_unfinished (metadata, tree.cut_line,
                              _ ("syntax error: the file ends within a declaration"));
  else if (tree.cut_line > 0)
    weft_ctf_complain_of_cut (metadata, tree.cut_line);
  if (metadata->packet_byte_order == 0 && !g_str_has_prefix (metadata->text->str, "/* CTF 1.8"))
    weft_ctf_note (metadata, 1, _ ("the signature “/* CTF 1.8 */” is missing"));

  if (weft_tsdl_binder_run (&binder))
    read_schema (&binder);
}
