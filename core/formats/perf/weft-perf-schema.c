/* Declares the fields that weft-perf-events.c writes. */
#include "core/formats/perf/weft-perf-events.h"

#include <time.h>

/* Beside those of its tracepoint. */
#define MAX_TYPES_IN_CLASS 24

typedef enum
{
  ID,
  NUMBER,
  ADDRESS,
  FLAG,
  DIRECTION,
  STRING,
} FieldKind;

typedef struct
{
  const char *name;
  FieldKind kind;
  guint64 sample_types; /* a sample has it if it has any of these */
} Field;

static const Field sample_fields[] = {
  { "perf_ip", ADDRESS, PERF_SAMPLE_IP },
  { "perf_tid", ID, PERF_SAMPLE_TID },
  { "perf_pid", ID, PERF_SAMPLE_TID },
  { "perf_addr", ADDRESS, PERF_SAMPLE_ADDR },
  { "perf_id", NUMBER, PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER },
  { "perf_stream_id", NUMBER, PERF_SAMPLE_STREAM_ID },
  { "perf_period", NUMBER, PERF_SAMPLE_PERIOD },
  { "perf_weight", NUMBER, PERF_SAMPLE_WEIGHT_TYPE },
  { "perf_data_src", NUMBER, PERF_SAMPLE_DATA_SRC },
  { "perf_transaction", NUMBER, PERF_SAMPLE_TRANSACTION },
  { NULL },
};

/* clang-format off */
static const Field tag_fields[] = { { "perf_tid" }, { "perf_pid" }, { NULL } };
static const Field comm_fields[] = {
  { "pid" }, { "tid" }, { "comm", STRING }, { "exec", FLAG }, { NULL }
};
static const Field task_fields[] = {
  { "pid" }, { "ppid" }, { "tid" }, { "ptid" }, { "time", NUMBER }, { NULL }
};
static const Field mmap_fields[] = {
  { "pid" }, { "tid" }, { "start", ADDRESS }, { "len", ADDRESS }, { "pgoff", ADDRESS },
  { "filename", STRING }, { NULL }
};
static const Field switch_fields[] = { { "pid" }, { "tid" }, { "direction", DIRECTION }, { NULL } };
static const Field wide_switch_fields[] = {
  { "pid" }, { "tid" }, { "direction", DIRECTION }, { "next_prev_pid" }, { "next_prev_tid" },
  { NULL }
};
/* clang-format on */

static const struct
{
  const char *name;
  const Field *fields;
} tagged_records[] = {
  [WEFT_PERF_EVENT_COMM] = { "perf_comm", comm_fields },
  [WEFT_PERF_EVENT_FORK] = { "perf_fork", task_fields },
  [WEFT_PERF_EVENT_EXIT] = { "perf_exit", task_fields },
  [WEFT_PERF_EVENT_MMAP] = { "perf_mmap", mmap_fields },
  [WEFT_PERF_EVENT_MMAP2] = { "perf_mmap2", mmap_fields },
  [WEFT_PERF_EVENT_SWITCH] = { "perf_switch", switch_fields },
  [WEFT_PERF_EVENT_SWITCH_CPU_WIDE] = { "perf_switch_cpu_wide", wide_switch_fields },
};

typedef struct
{
  const WeftPerfLayout *layout;
  WeftSchema *schema;
} Builder;

/* The caller has made sure of room for it. */
static WeftType *
new_type (const Builder *self, WeftTypeKind kind, guint bits)
{
  WeftType *type = weft_schema_new_type (self->schema, kind, NULL);

  type->align = 8;
  type->bits = bits;
  type->big_endian = self->layout->header->big_endian;
  return type;
}

static void
add_label (WeftType *type, const char *name, guint64 value)
{
  weft_type_add_label (type, name, (WeftBounds){ value, value });
}

static WeftType *
new_field (const Builder *self, FieldKind kind)
{
  static const guint bits[] = {
    [ID] = 32, [NUMBER] = 64, [ADDRESS] = 64, [FLAG] = 8, [DIRECTION] = 8, [STRING] = 0
  };
  WeftType *type =
      new_type (self, kind == STRING ? WEFT_TYPE_STRING : WEFT_TYPE_INTEGER, bits[kind]);

  type->is_signed = kind == ID;
  type->base = kind == ADDRESS ? 16 : 10;
  if (kind == DIRECTION)
    {
      add_label (type, "in", WEFT_PERF_SWITCH_IN);
      add_label (type, "out", WEFT_PERF_SWITCH_OUT);
      add_label (type, "preempted", WEFT_PERF_SWITCH_OUT_PREEMPTED);
    }
  return type;
}

static WeftType *
new_struct (const Builder *self, const Field *fields, guint64 sample_type)
{
  WeftType *type = new_type (self, WEFT_TYPE_STRUCT, 0);

  for (; fields->name != NULL; fields++)
    if (fields->sample_types == 0 || (fields->sample_types & sample_type))
      weft_type_add_member (type, fields->name, new_field (self, fields->kind), NULL);
  return type;
}

static void
add_call_chain (const Builder *self, WeftType *scope)
{
  WeftType *size = new_field (self, NUMBER);
  WeftType *chain = new_type (self, WEFT_TYPE_ARRAY, 0);

  chain->element = new_field (self, ADDRESS);
  weft_type_link (chain, size);
  weft_type_add_member (scope, "perf_callchain_size", size, NULL);
  weft_type_add_member (scope, "perf_callchain", chain, NULL);
}

/* A file that is cut short has lost its names. */
static char *
name_samples (const WeftPerfAttr *attr, const WeftTracefsEvent *tracepoint)
{
  if (tracepoint != NULL)
    return g_strconcat (tracepoint->system, ":", tracepoint->name, NULL);
  if (attr->name != NULL)
    return g_strdup (attr->name);
  if (attr->type == PERF_TYPE_HARDWARE && (guint32) attr->config == PERF_COUNT_HW_CPU_CYCLES)
    return g_strdup ("cycles");
  if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK)
    return g_strdup ("cpu-clock");
  if (attr->type == PERF_TYPE_TRACEPOINT)
    return g_strdup_printf ("tracepoint_%" G_GUINT64_FORMAT, attr->config);
  return g_strdup_printf ("event_%u_%" G_GUINT64_FORMAT, attr->type, attr->config);
}

static WeftEventClass *
add_class (const Builder *self, guint32 id, const char *name)
{
  WeftStreamClass *channel =
      weft_schema_find_stream_class (self->schema, weft_perf_find_channel (self->layout, id));

  return weft_schema_add_event_class (self->schema, channel, id, name);
}

/* Where a tracepoint has fields of its own, perf's are its context. */
static gboolean
add_samples (const Builder *self, const WeftPerfAttr *attr, GError **error)
{
  const WeftTracefsEvent *tracepoint = weft_perf_find_tracepoint (self->layout, attr);
  g_autofree char *name = name_samples (attr, tracepoint);
  WeftEventClass *class = add_class (self, WEFT_PERF_EVENT_SAMPLE + attr->index, name);
  WeftType *fields, *data;

  if (!weft_schema_has_room (self->schema, MAX_TYPES_IN_CLASS, error))
    return FALSE;

  fields = new_struct (self, sample_fields, attr->sample_type);
  if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
    add_call_chain (self, fields);
  if (weft_perf_attr_has_data (attr) && tracepoint != NULL)
    {
      class->context = fields;
      return weft_tracefs_event_describe (tracepoint, self->schema, class, error);
    }

  class->payload = fields;
  if (weft_perf_attr_has_data (attr))
    {
      data = new_type (self, WEFT_TYPE_BLOB, 0);
      data->prefix = new_type (self, WEFT_TYPE_INTEGER, 32);
      weft_type_add_member (fields, "raw_data", data, NULL);
    }
  return TRUE;
}

static void
add_tagged_records (const Builder *self)
{
  guint end = self->layout->header->has_switches ? WEFT_PERF_EVENT_SAMPLE : WEFT_PERF_EVENT_SWITCH;

  for (guint id = 0; id < end; id++)
    {
      WeftEventClass *class = add_class (self, id, tagged_records[id].name);

      class->context = new_struct (self, tag_fields, 0);
      class->payload = new_struct (self, tagged_records[id].fields, 0);
    }
}

static const WeftClock *
add_clock (WeftSchema *schema, int clock_id)
{
  WeftClock *clock =
      weft_schema_add_clock (schema, clock_id == CLOCK_MONOTONIC ? "monotonic" : "perf_clock");

  clock->absolute = clock_id == CLOCK_REALTIME;
  return clock;
}

static void
add_env (WeftSchema *schema, const WeftPerfHeader *header)
{
  static const char *const keys[WEFT_PERF_N_STRINGS] = { "host", "release", "version", "machine" };

  for (guint i = 0; i < WEFT_PERF_N_STRINGS; i++)
    if (header->strings[i] != NULL)
      weft_schema_add_env (schema, keys[i], header->strings[i]);
  weft_schema_add_env (schema, "sysname", "Linux");
  weft_schema_add_env (schema, "domain", "kernel");
  weft_schema_add_env (schema, "tracer_name", "perf");
}

static WeftType *
new_head_field (const Builder *self, guint bits, guint roles)
{
  WeftType *type = new_type (self, WEFT_TYPE_INTEGER, bits);

  type->big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
  type->roles = roles;
  return type;
}

/* A WeftPerfHead as types, which a cursor reads far more quickly than through a function. */
static void
describe_head (const Builder *self, WeftStreamClass *channel)
{
  channel->event_header = new_type (self, WEFT_TYPE_STRUCT, 0);
  channel->event_context = new_type (self, WEFT_TYPE_STRUCT, 0);
  weft_type_add_member (channel->event_header, "timestamp",
                        new_head_field (self, 64, WEFT_ROLE_BIT (WEFT_ROLE_CLOCK)), NULL);
  weft_type_add_member (channel->event_header, "id",
                        new_head_field (self, 32, WEFT_ROLE_BIT (WEFT_ROLE_EVENT_ID)), NULL);
  weft_type_add_member (channel->event_context, NULL, new_head_field (self, 32, 0), NULL);
}

WeftSchema *
weft_perf_schema_new (const WeftPerfLayout *layout, WeftHeaderReader read_header, GError **error)
{
  const WeftPerfHeader *header = layout->header;
  g_autoptr (WeftSchema) schema =
      weft_schema_new (header->is_pipe ? "perf.data (pipe mode)" : "perf.data");
  const WeftClock *clock =
      layout->has_time ? add_clock (schema, weft_perf_header_attr (header, 0)->clock_id) : NULL;
  Builder self = { layout, schema };

  add_env (schema, header);
  for (guint i = 0; i < WEFT_PERF_N_CHANNELS; i++)
    {
      WeftStreamClass *channel = weft_schema_add_stream_class (schema, i);

      channel->clock = clock;
      if (i == WEFT_PERF_SAMPLES && clock != NULL
          && weft_perf_header_attr (header, 0)->tags_all_records)
        describe_head (&self, channel);
      else /* Some events have no time. */
        channel->read_header = read_header;
    }
  add_tagged_records (&self);
  for (guint i = 0; i < header->attrs->len; i++)
    if (!add_samples (&self, weft_perf_header_attr (header, i), error))
      return NULL;
  return weft_schema_seal (schema, error) ? g_steal_pointer (&schema) : NULL;
}
