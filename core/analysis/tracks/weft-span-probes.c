#include "core/analysis/tracks/weft-span-probes.h"

#include "core/analysis/tracks/weft-spans.h"

#define MAX_TEXT_BYTES 4096

typedef struct
{
  const char *spans;
  const char *event;
  WeftMarkKind kind;
  const char *key;
  const char *value;
  const char *text;
} Source;

#define FUNCTIONS WEFT_SPANS_FUNCTIONS
#define CALLBACKS WEFT_SPANS_CALLBACKS
#define BLOCK_IO WEFT_SPANS_BLOCK_IO

static const Source sources[] = {
  { FUNCTIONS, "lttng_ust_cyg_profile:func_entry", WEFT_MARK_BEGIN, "addr", NULL, "procname" },
  { FUNCTIONS, "lttng_ust_cyg_profile:func_exit", WEFT_MARK_END, "addr" },
  { FUNCTIONS, "lttng_ust_cyg_profile_fast:func_entry", WEFT_MARK_BEGIN, "addr", NULL, "procname" },
  { FUNCTIONS, "lttng_ust_cyg_profile_fast:func_exit", WEFT_MARK_END_INNERMOST },
  { FUNCTIONS, "lttng_ust_statedump:bin_info", WEFT_MARK_MAPPING, "baddr", "memsz", "path" },
  { FUNCTIONS, "lttng_ust_statedump:soinfo", WEFT_MARK_MAPPING, "baddr", "memsz", "sopath" },
  { FUNCTIONS, "lttng_ust_lib:load", WEFT_MARK_MAPPING, "baddr", "memsz", "path" },
  { FUNCTIONS, "lttng_ust_dl:dl*open", WEFT_MARK_MAPPING, "baddr", "memsz", "path" },
  { FUNCTIONS, "lttng_ust_*:build_id", WEFT_MARK_BUILD_ID, "baddr" },

  { CALLBACKS, "ros2:callback_start", WEFT_MARK_BEGIN, "callback" },
  { CALLBACKS, "ros2:callback_end", WEFT_MARK_END, "callback" },
  { CALLBACKS, "ros2:rclcpp_callback_register", WEFT_MARK_SYMBOL, "callback", NULL, "symbol" },
  { CALLBACKS, "ros2:rclcpp_subscription_callback_added", WEFT_MARK_OWNER, "callback",
    "subscription" },
  { CALLBACKS, "ros2:rclcpp_subscription_init", WEFT_MARK_OWNER, "subscription",
    "subscription_handle" },
  { CALLBACKS, "ros2:rclcpp_service_callback_added", WEFT_MARK_OWNER, "callback",
    "service_handle" },
  { CALLBACKS, "ros2:rclcpp_timer_callback_added", WEFT_MARK_OWNER, "callback", "timer_handle" },
  { CALLBACKS, "ros2:rcl_subscription_init", WEFT_MARK_LABEL, "subscription_handle", NULL,
    "topic_name" },
  { CALLBACKS, "ros2:rcl_service_init", WEFT_MARK_LABEL, "service_handle", NULL, "service_name" },
  { CALLBACKS, "ros2:rcl_timer_init", WEFT_MARK_PERIOD, "timer_handle", "period" },

  { BLOCK_IO, "block_rq_issue", WEFT_MARK_BEGIN, "sector", "dev" },
  { BLOCK_IO, "block_rq_complete", WEFT_MARK_END, "sector", "dev" },
  { BLOCK_IO, "block:block_rq_issue", WEFT_MARK_BEGIN, "sector", "dev" },
  { BLOCK_IO, "block:block_rq_complete", WEFT_MARK_END, "sector", "dev" },
  { BLOCK_IO, "lttng_statedump_block_device", WEFT_MARK_DISK, NULL, "dev", "diskname" },
};

typedef struct
{
  WeftMarkKind kind;
  gboolean is_request;
  WeftField key, value, text, tid, pid, is_pic;
} Probe;

static WeftField
find_field (const WeftSource *source, const WeftEventClass *class, const char *name)
{
  return name != NULL ? weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_ANY, name)
                      : (WeftField){ 0 };
}

gpointer
weft_span_probe_new (const char *spans, const WeftSource *source, const WeftEventClass *class)
{
  for (const Source *row = sources; row < sources + G_N_ELEMENTS (sources); row++)
    if (g_str_equal (row->spans, spans) && g_pattern_match_simple (row->event, class->name))
      {
        Probe probe = { row->kind, g_str_equal (spans, BLOCK_IO),
                        find_field (source, class, row->key),
                        find_field (source, class, row->value),
                        find_field (source, class, row->text) };

        probe.tid = find_field (source, class, probe.is_request ? "tid" : NULL);
        probe.pid = find_field (source, class, "vpid");
        probe.is_pic = find_field (source, class, "is_pic");
        return row->key == NULL || probe.key.type != NULL ? g_memdup2 (&probe, sizeof probe) : NULL;
      }
  return NULL;
}

gboolean
weft_span_probes_apply (const char *spans, const WeftTrace *trace)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        {
          g_autofree Probe *probe = weft_span_probe_new (
              spans, source, g_ptr_array_index (source->schema->event_classes, j));

          if (probe != NULL && probe->kind == WEFT_MARK_BEGIN)
            return TRUE;
        }
    }
  return FALSE;
}

WeftMark *
weft_mark_emit (WeftWorker *worker,
                const WeftEvent *event,
                WeftMarkKind kind,
                const char *text,
                gsize length)
{
  const WeftRunner *runner =
      kind <= WEFT_MARK_END_INNERMOST ? weft_inspector_get_runner (worker->inspector, event) : NULL;
  gsize kept = text != NULL ? MIN (length, MAX_TEXT_BYTES) : 0;
  WeftMark *mark = weft_scan_job_emit (worker->job, sizeof *mark + kept + 1);

  *mark = (WeftMark){ runner != NULL && runner->known ? runner->tid : -1,
                      -1,
                      .machine = event->stream->source->machine,
                      .cpu = weft_inspector_get_cpu (worker->inspector, event),
                      .length = kept,
                      .kind = kind };
  if (kept > 0)
    memcpy (mark->text, text, kept);
  mark->text[kept] = '\0';
  return mark;
}

static gint64
read_integer (const WeftEvent *event, const WeftField *field, gint64 fallback)
{
  return field->type != NULL ? weft_event_read_integer (event, field) : fallback;
}

static gsize
read_build_id (const WeftFields *fields, char bytes[WEFT_MAX_BUILD_ID_BYTES])
{
  const WeftValue *id = weft_value_find_member (fields->payload, "build_id");
  gsize length = 0;

  if (id != NULL && id->type->kind == WEFT_TYPE_BLOB)
    memcpy (bytes, id->bytes, length = MIN (id->length, WEFT_MAX_BUILD_ID_BYTES));
  else if (id != NULL && id->type->kind == WEFT_TYPE_ARRAY)
    for (; length < MIN (id->n_children, WEFT_MAX_BUILD_ID_BYTES); length++)
      bytes[length] = (char) weft_value_get_child (id, length)->u;
  return length;
}

void
weft_span_probe_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const Probe *probe = data;
  char build_id[WEFT_MAX_BUILD_ID_BYTES];
  gsize length =
      probe->kind == WEFT_MARK_BUILD_ID
          ? read_build_id (weft_inspector_get_fields (worker->inspector, event), build_id)
          : 0;
  const char *text =
      probe->text.type != NULL ? weft_event_read_text (event, &probe->text, &length) : build_id;
  WeftMark *mark = weft_mark_emit (worker, event, probe->kind, text, length);

  mark->tid =
      probe->kind == WEFT_MARK_BEGIN ? read_integer (event, &probe->tid, mark->tid) : mark->tid;
  mark->pid = read_integer (event, &probe->pid, -1);
  mark->key = read_integer (event, &probe->key, 0);
  mark->value = read_integer (event, &probe->value, 0);
  mark->is_fixed = read_integer (event, &probe->is_pic, 1) == 0;
  /* A flush is issued at sector 0, and completes at sector -1. */
  if (probe->is_request && mark->key == G_MAXUINT64)
    mark->key = 0;
}
