#include "core/index/weft-addresses.h"

#include "core/decode/weft-decoder-private.h"
#include "core/index/weft-code-map.h"
#include "core/index/weft-inspector-private.h"
#include "core/symbols/weft-short-name.h"

#define CACHE_BITS 11

typedef struct
{
  const char *name;
  const char *event;  /* the start of its name */
  gboolean is_return; /* so that the call is just before it */
  gboolean is_seen_by_kernel;
} Field;

/* The first that fits counts. */
static const Field known[] = {
  { "addr", "lttng_ust_cyg_profile" },
  { "ip", "lttng_ust_cyg_profile" },
  { "ip", "func" },
  { "ip", "", TRUE },
  { "call_site", "", TRUE },
  { "parent_ip", "", TRUE, TRUE },
  { "caller", "", TRUE, TRUE },
  { "callstack_kernel", "", TRUE, TRUE },
  { "callstack_user", "", TRUE, TRUE },
  { "perf_callchain", "", TRUE, TRUE },
  { "perf_ip", "", FALSE, TRUE },
  { "func", "", FALSE, TRUE },
  { "function", "", FALSE, TRUE },
};

static const Field *
find_field (const WeftEventClass *class, const char *name, const WeftType *type)
{
  const WeftType *number = type->kind == WEFT_TYPE_ARRAY ? type->element : type;

  if (name == NULL || number->kind != WEFT_TYPE_INTEGER || number->labels != NULL
      || (number->bits != 32 && number->bits != 64))
    return NULL;
  for (const Field *field = known; field < known + G_N_ELEMENTS (known); field++)
    if (g_str_equal (field->name, name) && g_str_has_prefix (class->name, field->event))
      return field;
  return NULL;
}

gboolean
weft_addresses_occur_in (const WeftEventClass *class)
{
  g_return_val_if_fail (class != NULL, FALSE);

  const WeftType *scopes[] = { class->payload, class->context, class->stream_class->event_context };

  for (guint i = 0; i < G_N_ELEMENTS (scopes); i++)
    for (guint j = 0; j < weft_type_n_members (scopes[i]); j++)
      if (find_field (class, weft_type_member (scopes[i], j)->name,
                      weft_type_member (scopes[i], j)->type))
        return TRUE;
  return FALSE;
}

gboolean
weft_addresses_occur_in_trace (const WeftTrace *trace)
{
  g_return_val_if_fail (trace != NULL, FALSE);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const GPtrArray *classes = weft_trace_source (trace, i)->schema->event_classes;

      for (guint j = 0; j < classes->len; j++)
        if (weft_addresses_occur_in (classes->pdata[j]))
          return TRUE;
    }
  return FALSE;
}

typedef struct
{
  WeftInspector *inspector;
  const WeftEvent *event;
  WeftAddressFunc func;
  gpointer data;
  WeftCodeMap *code;
  WeftProcessTime process;
} Search;

/* Each inspector keeps its latest answers, as the symbols have one lock for all workers. */
typedef struct
{
  guint64 address;
  const WeftMapping *mapping;
  guint program; /* without a mapping: a hash of its name */
  guint machine;
  const char *function;
  const char *line;
} Named;

static gboolean
try_address (const Search *search, const Field *field, const WeftValue *value, gboolean is_return)
{
  Named *cache = weft_inspector_get_address_cache (search->inspector, sizeof (Named) << CACHE_BITS);
  Named key = { (value->type->bits == 32 ? (guint32) value->u : value->u) - is_return };
  Named *named = &cache[key.address * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
  WeftMapping unplaced = { "", .is_seen_by_kernel = field->is_seen_by_kernel };

  key.machine = search->process.machine;
  key.mapping = weft_code_map_find (search->code, search->process, key.address);
  if (key.mapping == NULL && key.address <= G_MAXINT64)
    {
      unplaced.path = (char *) weft_inspector_get_runner (search->inspector, search->event)->comm;
      key.program = g_str_hash (unplaced.path);
    }
  if (named->address != key.address || named->mapping != key.mapping
      || named->program != key.program || named->machine != key.machine)
    {
      WeftSymbols *symbols = weft_index_get_symbols (weft_inspector_get_index (search->inspector));
      const WeftMapping *mapping = key.mapping != NULL ? key.mapping : &unplaced;

      *named = key;
      if ((named->function = weft_symbols_find (symbols, key.machine, mapping, NULL, key.address))
          != NULL)
        named->line = weft_symbols_find_line (symbols, key.machine, mapping, NULL, key.address);
    }
  return named->function != NULL
         && search->func (value, named->function, named->line, search->data);
}

static gboolean
try_scope (const Search *search, const WeftValue *scope)
{
  for (const WeftValue *member = weft_value_first_child (scope); member < scope + scope->span;
       member = weft_value_next_sibling (member))
    {
      const Field *field = find_field (search->event->class, member->name, member->type);
      gboolean is_stack = member->type->kind == WEFT_TYPE_ARRAY;
      /* A stack starts where the thread is. */
      gboolean is_first = is_stack;

      for (const WeftValue *value = member + is_stack;
           field != NULL && value < member + member->span; value++)
        {
          if (value->u != 0 && !weft_address_is_marker (value->u)
              && try_address (search, field, value, field->is_return && !is_first))
            return TRUE;
          is_first = weft_address_is_marker (value->u);
        }
    }
  return FALSE;
}

gboolean
weft_addresses_find (WeftInspector *inspector,
                     const WeftEvent *event,
                     const WeftFields *fields,
                     WeftAddressFunc func,
                     gpointer data)
{
  WeftCodeMap *code = weft_index_get_code_map (weft_inspector_get_index (inspector));
  Search search = { inspector, event, func,
                    data,      code,  { event->stream->source->machine, -1, event->order } };

  if (code != NULL)
    {
      WeftPidField pid = weft_pid_field_find (event->stream->source, event->class);

      /* Another program may have taken the place of the one that is known so far. */
      if (event->order >= weft_producer_get_frontier ((WeftProducer *) code))
        return FALSE;
      search.process.pid = weft_pid_field_read (&pid, event);
      if (search.process.pid < 0 && !weft_inspector_is_user_event (inspector, event))
        search.process.pid = weft_inspector_get_pid (inspector, event);
    }
  return try_scope (&search, fields->payload) || try_scope (&search, fields->context);
}

typedef struct
{
  const WeftFields *fields;
  gboolean shortens;
  WeftFields *copy;
} Naming;

static gboolean
put_name (const WeftValue *value, const char *function, const char *line, gpointer data)
{
  static const WeftType text_type = { WEFT_TYPE_STRING };
  Naming *naming = data;
  g_autofree char *name = naming->shortens ? weft_short_name (function) : g_strdup (function);
  g_autofree char *text = line != NULL ? g_strdup_printf ("%s (%s)", name, line) : g_strdup (name);
  WeftValue *named;

  if (naming->copy == NULL)
    naming->copy = weft_fields_copy (naming->fields, G_MAXSIZE);
  named = naming->copy->values + (value - naming->fields->values);
  named->type = &text_type;
  named->length = strlen (text);
  named->bytes = memcpy (weft_fields_allocate (naming->copy, named->length), text, named->length);
  return FALSE;
}

WeftFields *
weft_addresses_dup_named_fields (WeftInspector *inspector,
                                 const WeftEvent *event,
                                 const WeftFields *fields,
                                 gboolean shortens)
{
  g_return_val_if_fail (inspector != NULL, NULL);
  g_return_val_if_fail (event != NULL, NULL);

  Naming naming = { fields, shortens };

  weft_addresses_find (inspector, event, fields, put_name, &naming);
  return naming.copy;
}
