/* A span gets a number for its name at once, and the text later. The events that name an address
 * or a disk may come after its first span. */
#include "core/analysis/tracks/weft-span-names.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/resources/weft-disks.h"
#include "core/base/weft-time-text.h"
#include "core/index/weft-code-map.h"

#define MAX_OWNERS 4
#define MAX_OBJECTS 250000
/* A program may have a mutex in each of its allocations, and each is in several kinds of spans. */
#define MAX_LOCKS 50000

typedef struct
{
  gint64 pid;
  guint machine;
  GHashTable *objects;
} Process;

/* What is known about an address of a process, or about a device. */
typedef struct
{
  guint64 key;
  const Process *process; /* NULL if it comes from the cache */
  WeftProcessTime first;  /* of its first span */
  WeftTime latest;        /* its latest span began then, */
  guint epoch;            /* in this epoch of the code map */
  const char *program;
  const char *symbol;
  const char *label;
  const char *first_label; /* with its owners' as of its first span, since handles are reused */
  guint64 owner;
  guint64 node;
  guint32 name;    /* 0 until a span begins */
  guint32 failure; /* the name of failed attempts on it, likewise */
  gboolean is_timer;
  gboolean is_resolved;
} Object;

struct _WeftSpanNames
{
  WeftNaming naming;
  guint n_symbol_paths;
  const char *hint; /* atomic; why a function has no name, or NULL */
  GHashTable *processes;
  GPtrArray *objects;
  Object spare; /* stands in for all beyond the limit */
  GPtrArray *named;
  GHashTable *by_name;
  gboolean has_symbol; /* atomic */
  GStringChunk *strings;
};

static void
free_process (gpointer data)
{
  Process *process = data;

  g_hash_table_unref (process->objects);
  g_free (process);
}

static gboolean
processes_equal (gconstpointer a, gconstpointer b)
{
  const Process *x = a, *y = b;

  return x->pid == y->pid && x->machine == y->machine;
}

WeftSpanNames *
weft_span_names_new (WeftNaming naming)
{
  WeftSpanNames *self = g_new0 (WeftSpanNames, 1);

  self->naming = naming;
  self->processes = g_hash_table_new_full (g_int64_hash, processes_equal, NULL, free_process);
  self->objects = g_ptr_array_new_with_free_func (g_free);
  self->named = g_ptr_array_new ();
  self->by_name = g_hash_table_new (NULL, NULL);
  self->strings = g_string_chunk_new (4096);
  return self;
}

void
weft_span_names_free (WeftSpanNames *self)
{
  g_hash_table_unref (self->processes);
  g_ptr_array_unref (self->objects);
  g_ptr_array_unref (self->named);
  g_hash_table_unref (self->by_name);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static Process *
get_process (WeftSpanNames *self, const WeftMark *mark)
{
  Process *process = g_hash_table_lookup (self->processes, &(Process){ mark->pid, mark->machine });

  if (process == NULL)
    {
      process = g_new (Process, 1);
      *process =
          (Process){ mark->pid, mark->machine, g_hash_table_new (g_int64_hash, g_int64_equal) };
      g_hash_table_add (self->processes, process);
    }
  return process;
}

static Object *
get_object (WeftSpanNames *self, Process *process, guint64 key)
{
  Object *object = g_hash_table_lookup (process->objects, &key);

  if (object == NULL
      && self->objects->len >= (self->naming == WEFT_NAMING_VARIABLE ? MAX_LOCKS : MAX_OBJECTS))
    *(object = &self->spare) = (Object){ key, process };
  else if (object == NULL)
    {
      object = g_new (Object, 1);
      *object = (Object){ key, process };
      g_ptr_array_add (self->objects, object);
      g_hash_table_add (process->objects, object);
    }
  return object;
}

static void
set_symbol (WeftSpanNames *self, Process *process, guint64 key, const char *symbol)
{
  const Object *old = get_object (self, process, key);
  Object *object;

  /* The memory of a callback that is gone has been used for another. */
  if (old->symbol != NULL && !g_str_equal (old->symbol, symbol))
    g_hash_table_remove (process->objects, &key);
  object = get_object (self, process, key);
  object->symbol = g_string_chunk_insert_const (self->strings, symbol);
  object->owner = old->owner;
}

static void
set_owner (WeftSpanNames *self, Process *process, guint64 key, guint64 owner)
{
  const Object *old = get_object (self, process, key);
  Object *object;

  /* A callback that has run gets no other owner: this is a new one in its memory. */
  if (old->name != 0)
    g_hash_table_remove (process->objects, &key);
  object = get_object (self, process, key);
  object->symbol = old->symbol;
  object->owner = owner;
}

static void
set_label (WeftSpanNames *self, Object *object, const char *label, gboolean is_timer)
{
  object->label = g_string_chunk_insert_const (self->strings, label);
  object->is_timer = is_timer;
}

void
weft_span_names_learn (WeftSpanNames *self, const WeftMark *mark)
{
  Process *process = get_process (self, mark);

  if (mark->kind == WEFT_MARK_SYMBOL || mark->kind == WEFT_MARK_NODE_NAME)
    set_symbol (self, process, mark->key, mark->text);
  else if (mark->kind == WEFT_MARK_DISK)
    set_symbol (self, process, mark->value, mark->text);
  else if (mark->kind == WEFT_MARK_OWNER)
    set_owner (self, process, mark->key, mark->value);
  else if (mark->kind == WEFT_MARK_NODE)
    get_object (self, process, mark->key)->node = mark->value;
  else if (mark->kind == WEFT_MARK_LABEL)
    set_label (self, get_object (self, process, mark->key), mark->text, FALSE);
  else if (mark->kind == WEFT_MARK_PERIOD)
    {
      g_autofree char *period = weft_duration_format_exact ((gint64) mark->value);
      g_autofree char *label = g_strconcat ("timer ", period, NULL);

      set_label (self, get_object (self, process, mark->key), label, TRUE);
    }
}

static char *
format_key (const WeftSpanNames *self, guint64 key)
{
  return self->naming == WEFT_NAMING_DISK ? weft_disk_format_number (key)
                                          : g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", key);
}

static char *
format_failure (const char *name)
{
  return g_strconcat (name, " (not acquired)", NULL);
}

static void
list_names (WeftSpanNames *self, Object *object)
{
  if (self->naming != WEFT_NAMING_VARIABLE)
    return;
  if (object->name > WEFT_OTHER_NAME)
    g_hash_table_insert (self->by_name, GUINT_TO_POINTER (object->name), object);
  if (object->failure > WEFT_OTHER_NAME)
    g_hash_table_insert (self->by_name, GUINT_TO_POINTER (object->failure), object);
}

guint64
weft_span_names_get_key (WeftSpanNames *self, guint32 name)
{
  const Object *object = g_hash_table_lookup (self->by_name, GUINT_TO_POINTER (name));

  return object != NULL ? object->key : 0;
}

static gboolean
uses_symbols (const WeftSpanNames *self)
{
  return self->naming == WEFT_NAMING_FUNCTION || self->naming == WEFT_NAMING_VARIABLE;
}

/* Another program or library may have taken the address, after exec() or dlclose(). */
static gboolean
is_replaced (Object *object, WeftCodeMap *code, WeftProcessTime now)
{
  guint epoch = weft_code_map_changes_from (code, object->latest)
                    ? weft_code_map_get_epoch (code, now)
                    : object->epoch;
  const WeftMapping *old, *new;

  object->latest = now.time;
  if (epoch == object->epoch)
    return FALSE;
  object->epoch = epoch;
  old = weft_code_map_find (code, object->first, object->key);
  new = weft_code_map_find (code, now, object->key);
  return old != NULL && new != NULL ? old->base != new->base || !g_str_equal (old->path, new->path)
                                    : old != new;
}

/* The object, or the first of its owners, that has a label; or NULL. */
static const Object *
find_labelled (const Object *object)
{
  for (guint i = 0;
       i < MAX_OWNERS && object != NULL && object->process != NULL && object->label == NULL; i++)
    object = g_hash_table_lookup (object->process->objects, &object->owner);
  return object != NULL && object->label != NULL ? object : NULL;
}

/* With its node; or NULL. */
static char *
dup_label (const Object *object)
{
  const Object *labelled = find_labelled (object);
  const Object *node = labelled != NULL && labelled->process != NULL
                           ? g_hash_table_lookup (labelled->process->objects, &labelled->node)
                           : NULL;

  if (object->first_label != NULL)
    return g_strdup (object->first_label);
  if (node != NULL && node->symbol != NULL)
    return g_strconcat (labelled->label, ": node ", node->symbol, NULL);
  return labelled != NULL ? g_strdup (labelled->label) : NULL;
}

guint32
weft_span_names_get (WeftSpanNames *self, WeftTracks *tracks, WeftTime time, const WeftMark *mark)
{
  Process *process = get_process (self, mark);
  WeftProcessTime now = { mark->machine, mark->pid, time };
  guint64 address = self->naming == WEFT_NAMING_DISK ? (guint32) mark->value : mark->key;
  Object *object = get_object (self, process, address);

  if (object->name != 0 && uses_symbols (self)
      && is_replaced (object, weft_index_get_code_map (tracks->producer.index), now))
    {
      g_hash_table_remove (process->objects, object);
      object = get_object (self, process, address);
    }
  if (object == &self->spare)
    return WEFT_OTHER_NAME;
  if (object->name == 0)
    {
      g_autofree char *name = format_key (self, object->key);
      g_autofree char *label = dup_label (object);

      object->first_label =
          label != NULL ? g_string_chunk_insert_const (self->strings, label) : NULL;
      object->name = weft_tracks_add_name (tracks, name);
      object->first = now;
      object->latest = time;
      object->program = g_string_chunk_insert_const (self->strings, mark->text);
      g_ptr_array_add (self->named, object);
      list_names (self, object);
    }
  if (mark->has_failed && object->failure == 0)
    {
      g_autofree char *key = format_key (self, object->key);
      g_autofree char *name = format_failure (key);

      object->failure = weft_tracks_add_name (tracks, name);
      object->is_resolved = FALSE;
      list_names (self, object);
    }
  return mark->has_failed ? object->failure : object->name;
}

static const Object *
find_labelled_key (WeftSpanNames *self, const WeftMark *mark)
{
  return find_labelled (g_hash_table_lookup (get_process (self, mark)->objects, &mark->key));
}

const char *
weft_span_names_find_label (WeftSpanNames *self, const WeftMark *mark)
{
  const Object *object = find_labelled_key (self, mark);

  return object != NULL ? object->label : NULL;
}

gboolean
weft_span_names_has_begun (WeftSpanNames *self, const WeftMark *mark)
{
  return get_object (self, get_process (self, mark), mark->key)->name != 0;
}

gboolean
weft_span_names_is_timer (WeftSpanNames *self, const WeftMark *mark)
{
  const Object *object = find_labelled_key (self, mark);

  return object != NULL && object->is_timer;
}

/* Or NULL. */
static char *
dup_symbol (WeftSpanNames *self, WeftIndex *index, const Object *object)
{
  WeftSymbols *symbols = weft_index_get_symbols (index);
  const WeftMapping *mapping =
      weft_code_map_find (weft_index_get_code_map (index), object->first, object->key);
  const char *function;

  if (self->naming == WEFT_NAMING_VARIABLE)
    return weft_symbols_dup_variable (symbols, object->first.machine, mapping, object->program,
                                      object->key);
  if (self->naming != WEFT_NAMING_FUNCTION)
    return g_strdup (object->symbol);

  function =
      weft_symbols_find (symbols, object->first.machine, mapping, object->program, object->key);
  if (function == NULL && self->hint == NULL)
    g_atomic_pointer_set (&self->hint,
                          weft_symbols_explain (symbols, object->first.machine, mapping,
                                                object->program, object->key));
  return g_strdup (function);
}

/* Firmware has no processes to tell apart. */
static gboolean
lacks_processes (const WeftSpanNames *self, WeftIndex *index)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  gboolean lacks_any = FALSE;

  for (guint i = 0; i < self->named->len; i++)
    lacks_any |= ((const Object *) self->named->pdata[i])->first.pid < 0;
  for (guint i = 0; lacks_any && i < trace->sources->len; i++)
    if (g_strcmp0 (weft_schema_get_env (weft_trace_source (trace, i)->schema, "tracer_name"),
                   "lttng-ust")
        == 0)
      return TRUE;
  return FALSE;
}

void
weft_span_names_add_notes (WeftSpanNames *self, WeftTracks *tracks, WeftReport *report)
{
  const char *hint = g_atomic_pointer_get (&self->hint);
  g_auto (GStrv) passed_over =
      uses_symbols (self) && self->named->len > 0
          ? weft_symbols_list_passed_over (weft_index_get_symbols (tracks->producer.index))
          : NULL;

  for (guint i = 0; passed_over != NULL && passed_over[i] != NULL; i++)
    weft_report_note (report, "%s", passed_over[i]);
  if (hint != NULL)
    weft_report_note (report, "%s", hint);
  if (self->naming == WEFT_NAMING_VARIABLE && lacks_processes (self, tracks->producer.index))
    weft_report_note (report, "%s",
                      _ ("Locks at one address are taken for one. To tell processes apart, record "
                         "with: lttng add-context -u -t vpid"));
  if (self->naming == WEFT_NAMING_VARIABLE && self->named->len > 0
      && !g_atomic_int_get (&self->has_symbol))
    weft_report_note (report, "%s",
                      _ ("To name the locks that are not on the heap, supply the program as "
                         "symbols. With LTTng, also record the events lttng_ust_statedump:*."));
}

void
weft_span_names_resolve (WeftSpanNames *self, WeftTracks *tracks)
{
  g_auto (GStrv) paths = weft_index_dup_symbol_paths (tracks->producer.index);
  gboolean afresh = uses_symbols (self) && g_strv_length (paths) != self->n_symbol_paths;

  self->n_symbol_paths = g_strv_length (paths);
  if (afresh)
    {
      /* So that each program has claimed its own file before another guesses at it. */
      for (guint i = 0; i < self->named->len; i++)
        g_free (dup_symbol (self, tracks->producer.index, self->named->pdata[i]));
      g_atomic_pointer_set (&self->hint, NULL);
    }
  for (guint i = 0; i < self->named->len; i++)
    {
      Object *object = g_ptr_array_index (self->named, i);
      g_autofree char *symbol = NULL;
      g_autofree char *label = NULL;
      g_autofree char *name = NULL;

      if (object->is_resolved && !afresh)
        continue;
      label = dup_label (object);
      symbol = dup_symbol (self, tracks->producer.index, object);
      if (symbol != NULL)
        g_atomic_int_set (&self->has_symbol, TRUE);
      else if (label == NULL)
        continue;
      name = label != NULL && symbol != NULL ? g_strconcat (label, ": ", symbol, NULL)
                                             : g_strdup (symbol != NULL ? symbol : label);
      weft_tracks_rename (tracks, object->name, name);
      if (object->failure != 0)
        {
          g_autofree char *failure = format_failure (name);

          weft_tracks_rename (tracks, object->failure, failure);
        }
      object->is_resolved = TRUE;
    }
}

void
weft_span_names_pack (WeftSpanNames *self, GByteArray *out)
{
  weft_pack_number (out, self->named->len);
  for (guint i = 0; i < self->named->len; i++)
    {
      const Object *object = g_ptr_array_index (self->named, i);
      g_autofree char *label = dup_label (object);
      const char *texts[] = { object->program, object->symbol, label };

      weft_pack_number (out, object->key);
      weft_pack_number (out, object->name);
      weft_pack_number (out, object->failure);
      for (guint j = 0; j < G_N_ELEMENTS (texts); j++)
        weft_pack_string (out, texts[j] != NULL ? texts[j] : "");
      weft_pack_number (out, object->first.machine);
      weft_pack_after (out, object->first.pid, -1);
      weft_pack_after (out, object->first.time, WEFT_TIME_MIN);
    }
}

static const char *
unpack_text (WeftSpanNames *self, WeftUnpacker *in)
{
  const char *text = weft_unpack_string (in);

  return *text != '\0' ? g_string_chunk_insert_const (self->strings, text) : NULL;
}

void
weft_span_names_unpack (WeftSpanNames *self, WeftUnpacker *in)
{
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      Object *object = g_new0 (Object, 1);

      object->key = weft_unpack_number (in);
      object->name = weft_unpack_number (in);
      object->failure = weft_unpack_number (in);
      object->program = unpack_text (self, in);
      object->symbol = unpack_text (self, in);
      object->label = unpack_text (self, in);
      object->first.machine = weft_unpack_number (in);
      object->first.pid = weft_unpack_after (in, -1);
      object->first.time = weft_unpack_time (in, WEFT_TIME_MIN);
      g_ptr_array_add (self->objects, object);
      g_ptr_array_add (self->named, object);
      list_names (self, object);
    }
}
