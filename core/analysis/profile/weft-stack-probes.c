#include "core/analysis/profile/weft-stack-probes.h"

#include "core/analysis/resources/weft-probing.h"
#include "core/index/weft-addresses.h"
#include "core/index/weft-code-map.h"

#define MAX_FRAMES 512
#define MAX_BLOCK_BYTES (G_GUINT64_CONSTANT (1) << 40)

typedef struct
{
  WeftProfileKind kind;
  const char *name;
  WeftStackEvent event;
  const char *address; /* the field of the innermost frame */
  const char *block;
  const char *freed;
} Source;

#define WAITS WEFT_PROFILE_WAITS
#define LEAKS WEFT_PROFILE_LEAKS

static const Source sources[] = {
  { WEFT_PROFILE_CALLS, "lttng_ust_cyg_profile*:func_entry", WEFT_STACK_ENTRY },
  { WEFT_PROFILE_CALLS, "funcgraph_entry", WEFT_STACK_ENTRY },
  { WEFT_PROFILE_CALLS, "func_entry_with_context", WEFT_STACK_ENTRY },
  { WEFT_PROFILE_SAMPLES, "*", WEFT_STACK_SAMPLE, "perf_ip" },

  { WAITS, "sched_switch", WEFT_STACK_SWITCH },
  { WAITS, "sched:sched_switch", WEFT_STACK_SWITCH },
  { WAITS, "kernel_stack", WEFT_STACK_OF_KERNEL },
  { WAITS, "user_stack", WEFT_STACK_OF_USER },

  { LEAKS, "lttng_ust_libc:free", WEFT_STACK_ALLOCATION, NULL, NULL, "ptr" },
  { LEAKS, "lttng_ust_libc:realloc", WEFT_STACK_ALLOCATION, "ip", "ptr", "in_ptr" },
  { LEAKS, "lttng_ust_libc:posix_memalign", WEFT_STACK_ALLOCATION, "ip", "out_ptr" },
  { LEAKS, "lttng_ust_libc:*", WEFT_STACK_ALLOCATION, "ip", "ptr" },
  { LEAKS, "lttng_ust_cyg_profile*:func_entry", WEFT_STACK_ENTRY, "addr" },
  { LEAKS, "lttng_ust_cyg_profile*:func_exit", WEFT_STACK_EXIT, "addr" },
};

/* Each has the innermost frame first. */
static const char *const stack_fields[] = { "callstack_kernel", "callstack_user", "perf_callchain",
                                            "caller" };

typedef struct
{
  WeftStackEvent event;
  WeftNames *names;
  WeftName name;
  gboolean has_stack;
  WeftPidField pid;
  WeftField address, block, freed, size, count, result;
} Probe;

static gboolean
has_field (const WeftEventClass *class, const char *name)
{
  return weft_type_find_member (class->payload, name) >= 0
         || weft_type_find_member (class->context, name) >= 0
         || weft_type_find_member (class->stream_class->event_context, name) >= 0;
}

static gboolean
has_stack (const WeftEventClass *class)
{
  for (guint i = 0; i < G_N_ELEMENTS (stack_fields); i++)
    if (has_field (class, stack_fields[i]))
      return TRUE;
  return FALSE;
}

/* perf gives its tracepoints an address too, but those say nothing of where the time goes. */
static gboolean
is_sample (const WeftEventClass *class)
{
  return has_field (class, "perf_ip") && !has_field (class, "common_pid")
         && !g_str_has_prefix (class->name, "perf_");
}

static const Source *
find_source (WeftProfileKind kind, const WeftEventClass *class)
{
  for (const Source *row = sources; row < sources + G_N_ELEMENTS (sources); row++)
    if (row->kind == kind && (*row->name == *class->name || *row->name == '*')
        && g_pattern_match_simple (row->name, class->name))
      return kind != WEFT_PROFILE_SAMPLES || is_sample (class) ? row : NULL;
  return NULL;
}

gboolean
weft_stack_probe_is_telling (WeftProfileKind kind, const WeftEventClass *class)
{
  const Source *row = find_source (kind, class);

  return row != NULL && (kind != WAITS || has_stack (class))
         && (kind != LEAKS || row->block != NULL);
}

/* Switches and calls only matter beside stacks and allocations. */
static gboolean
has_anything (WeftProfileKind kind, const WeftSchema *schema)
{
  for (guint i = 0; i < schema->event_classes->len; i++)
    if (weft_stack_probe_is_telling (kind, schema->event_classes->pdata[i]))
      return TRUE;
  return FALSE;
}

gpointer
weft_stack_probe_new (WeftProfileKind kind,
                      const WeftSource *source,
                      const WeftEventClass *class,
                      WeftNames *names)
{
  const Source *row = find_source (kind, class);
  Probe *probe;

  if (row == NULL || !has_anything (kind, source->schema))
    return NULL;
  probe = g_new (Probe, 1);
  *probe = (Probe){
    row->event,
    names,
    kind == WEFT_PROFILE_SAMPLES ? weft_names_intern (names, class->name, strlen (class->name)) : 0,
    has_stack (class),
    weft_pid_field_find (source, class),
    weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, row->address),
    weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, row->block),
    weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, row->freed),
    weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, kind == LEAKS ? "size" : NULL),
    weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, kind == LEAKS ? "nmemb" : NULL),
    weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, kind == LEAKS ? "result" : NULL)
  };
  return probe;
}

/* ftrace's frames may be named already, as "schedule" or "schedule+0x5a/0xd0". */
static WeftFrame
read_frame (const Probe *probe, const WeftValue *value, gboolean is_first)
{
  WeftFrame frame = { 0, is_first ? WEFT_FRAME_EXACT : WEFT_FRAME_RETURN };
  char text[256];

  if (value->type->kind == WEFT_TYPE_INTEGER && value->type->bits <= 64)
    frame.value = value->u;
  if (value->type->kind != WEFT_TYPE_STRING || value->length == 0)
    return frame;

  *(char *) mempcpy (text, value->bytes, MIN (value->length, sizeof text - 1)) = '\0';
  if (g_str_has_prefix (text, "0x"))
    return (WeftFrame){ g_ascii_strtoull (text, NULL, 16), frame.tag };
  return (WeftFrame){ weft_names_intern (probe->names, text, strcspn (text, "+ ")),
                      WEFT_FRAME_NAME };
}

static guint
read_stack (const Probe *probe, const WeftFields *fields, WeftFrame frames[MAX_FRAMES])
{
  guint n_frames = 0;

  for (guint i = 0; i < G_N_ELEMENTS (stack_fields); i++)
    {
      const WeftValue *stack = weft_value_find_member (fields->context, stack_fields[i]);
      gboolean is_first = TRUE;

      if (stack == NULL)
        stack = weft_value_find_member (fields->payload, stack_fields[i]);
      for (guint j = 1; stack != NULL && j < stack->span && n_frames < MAX_FRAMES; j++)
        {
          WeftFrame frame = read_frame (probe, stack + j, is_first);

          is_first = weft_address_is_marker (frame.value);
          if (frame.value != 0 && !is_first)
            frames[n_frames++] = frame;
        }
    }
  return n_frames;
}

static void
read_allocation (const Probe *probe, const WeftEvent *event, WeftStackRecord *record)
{
  gboolean fits =
      g_uint64_checked_mul (&record->size, weft_read_integer_or (event, &probe->size, 0),
                            weft_read_integer_or (event, &probe->count, 1))
      && record->size < MAX_BLOCK_BYTES;

  if (fits && weft_read_integer_or (event, &probe->result, 0) == 0)
    record->block = weft_read_integer_or (event, &probe->block, 0);
  /* A realloc() that fails leaves the block as it was. */
  if (record->block != 0 || record->size == 0)
    record->freed = weft_read_integer_or (event, &probe->freed, 0);
}

void
weft_stack_probe_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  static const WeftFrameTag tags[] = { [WEFT_STACK_ALLOCATION] = WEFT_FRAME_RETURN,
                                       [WEFT_STACK_ENTRY] = WEFT_FRAME_CALL,
                                       [WEFT_STACK_EXIT] = WEFT_FRAME_CALL };
  const Probe *probe = data;
  const WeftRunner *runner = weft_inspector_get_runner (worker->inspector, event);
  WeftFrame frames[MAX_FRAMES];
  guint n_frames =
      probe->has_stack
          ? read_stack (probe, weft_inspector_get_fields (worker->inspector, event), frames)
          : 0;
  WeftStackRecord *record;

  /* A precise sample's address is better than the start of its chain. */
  if (probe->address.type != NULL)
    {
      frames[0] =
          (WeftFrame){ weft_read_integer_or (event, &probe->address, 0), tags[probe->event] };
      n_frames = MAX (n_frames, 1);
    }

  record = weft_scan_job_emit (worker->job, sizeof *record + n_frames * sizeof *frames);
  *record = (WeftStackRecord){ probe->event,
                               probe->name,
                               event->stream->source->machine,
                               weft_inspector_get_cpu (worker->inspector, event),
                               weft_runner_get_id (runner),
                               weft_pid_field_read (&probe->pid, event),
                               .n_frames = n_frames };
  memcpy (record->frames, frames, n_frames * sizeof *frames);
  if (probe->event == WEFT_STACK_ALLOCATION)
    read_allocation (probe, event, record);
}
