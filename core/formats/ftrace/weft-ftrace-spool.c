#include "core/formats/ftrace/weft-ftrace-spool.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

#define PACKET_BYTES (64 * 1024)
#define ROUNDING_NS 1000
#define LEVEL_FLAGS (WEFT_FTRACE_HARDIRQ | WEFT_FTRACE_SOFTIRQ | WEFT_FTRACE_NMI)

/* Its values and then its stacks follow it, each with a zero byte. */
typedef struct
{
  WeftFtraceHeader header;
  gint32 tid;
  gint32 pid;
  guint8 flags;
} __attribute__ ((packed)) Record;

/* The events with one name and the same fields. */
typedef struct
{
  guint id;
  char *names;
  guint n_fields;
  guint8 readings[WEFT_FTRACE_MAX_FIELDS]; /* that all values so far allow */
} Shape;

typedef struct
{
  const WeftFtraceSpool *spool;
  WeftStream *stream;
  GArray *offsets; /* of each packet in the scratch file */

  /* What is not yet in the scratch file. The latest event still lacks its stacks. */
  WeftPacket packet;
  GString *bytes;
  Record latest;
  GString *stacks[WEFT_FTRACE_N_STACKS];
  gboolean follows_loss;
  guint64 n_lost;
} Cpu;

/* Once it is finished, its schema owns it, and only what expand() reads is still valid. */
struct _WeftFtraceSpool
{
  WeftLoader *loader;
  WeftFile *file;
  WeftSchema *schema;
  GPtrArray *streams;
  GHashTable *cpus; /* by "CPU INSTANCE" */
  GPtrArray *shapes;
  GHashTable *shapes_by_names;
  int fd;
  guint64 size;
  int write_error; /* errno */
  gboolean is_overwritten;
  gboolean has_flags;
  gboolean has_pids;
  gboolean has_stacks[WEFT_FTRACE_N_STACKS];
};

static void
shape_free (gpointer data)
{
  g_free (((Shape *) data)->names);
  g_free (data);
}

static void
cpu_free (gpointer data)
{
  Cpu *cpu = data;

  g_array_unref (cpu->offsets);
  g_string_free (cpu->bytes, TRUE);
  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    g_string_free (cpu->stacks[i], TRUE);
  g_free (cpu);
}

WeftFtraceSpool *
weft_ftrace_spool_new (WeftLoader *loader, WeftFile *file, GError **error)
{
  int fd = weft_cache_dir_open_scratch (error);
  WeftFtraceSpool *self;
  WeftClock *clock;

  if (fd < 0)
    return NULL;

  self = g_new0 (WeftFtraceSpool, 1);
  self->loader = loader;
  self->file = file;
  self->fd = fd;
  self->schema = weft_ftrace_schema_new ("ftrace text", &clock);
  self->streams = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_stream_free);
  self->cpus = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, cpu_free);
  self->shapes = g_ptr_array_new_with_free_func (shape_free);
  self->shapes_by_names = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
weft_ftrace_spool_free (WeftFtraceSpool *self)
{
  close (self->fd);
  g_ptr_array_unref (self->streams);
  g_clear_pointer (&self->schema, weft_schema_unref);
  g_hash_table_unref (self->cpus);
  g_ptr_array_unref (self->shapes);
  g_hash_table_unref (self->shapes_by_names);
  g_free (self);
}

static void
append (GByteArray *out, const void *bytes, gsize length)
{
  g_byte_array_append (out, bytes, length);
}

static void
append_stack (GByteArray *out, char *frames)
{
  gsize length = strlen (frames);
  guint32 count = 0;

  for (char *end = frames; (end = strchr (end, '\n')) != NULL; count++)
    *end++ = '\0';
  append (out, &count, sizeof count);
  append (out, frames, length);
}

static void
append_value (GByteArray *out, const char *value, guint readings)
{
  guint64 number;

  if (readings == 0)
    {
      append (out, value, strlen (value) + 1);
      return;
    }
  number = g_ascii_strtoull (value, NULL, readings == WEFT_FTRACE_HEXADECIMAL ? 16 : 10);
  append (out, &number, sizeof number);
}

/* Returns the next record. */
static char *
expand_record (const WeftFtraceSpool *self, char *bytes, GByteArray *out)
{
  const Record *record = (const Record *) bytes;
  const Shape *shape = g_ptr_array_index (self->shapes, record->header.id);
  char *value = bytes + sizeof *record, *next = value;

  append (out, record, G_STRUCT_OFFSET (Record, pid) + (self->has_pids ? sizeof record->pid : 0));
  if (self->has_flags)
    append (out, &record->flags, 1);

  for (guint i = 0; i < shape->n_fields; i++)
    next += strlen (next) + 1;
  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    {
      char *frames = next;

      next += strlen (next) + 1;
      if (self->has_stacks[i])
        append_stack (out, frames);
    }
  for (guint i = 0; i < shape->n_fields; i++, value += strlen (value) + 1)
    append_value (out, value, shape->readings[i]);
  return next;
}

static GByteArray *
expand (const WeftStream *stream, guint packet, guint64 *end_bit, WeftDiagnostics *diagnostics)
{
  const Cpu *cpu = stream->format_data;
  gsize size = weft_stream_packet (stream, packet)->end_bit / 8;
  g_autofree char *bytes = g_malloc (size);
  GByteArray *out;

  if (weft_read_at (cpu->spool->fd, g_array_index (cpu->offsets, guint64, packet), bytes, size)
      < size)
    {
      weft_diagnostics_add (diagnostics, WEFT_DIAGNOSTIC_BAD_PACKET,
                            weft_stream_place (stream, packet, 0, WEFT_RANGE_NONE), size,
                            _ ("its copy in the cache cannot be read"));
      return NULL;
    }

  out = g_byte_array_sized_new (size * 2);
  for (char *record = bytes; record < bytes + size;)
    record = expand_record (cpu->spool, record, out);
  *end_bit = (guint64) out->len * 8;
  return out;
}

/* Or NULL, if there are too many. */
static Cpu *
get_cpu (WeftFtraceSpool *self, const char *instance, int number)
{
  char key[128];
  Cpu *cpu;

  g_snprintf (key, sizeof key, "%d %s", number, instance);
  cpu = g_hash_table_lookup (self->cpus, key);
  if (cpu != NULL || self->streams->len >= WEFT_MAX_TEXT_STREAMS)
    return cpu;

  cpu = g_new0 (Cpu, 1);
  cpu->spool = self;
  cpu->stream = weft_ftrace_stream_new (self->schema, self->file, instance, number);
  cpu->stream->expand = expand;
  cpu->stream->format_data = cpu;
  cpu->offsets = g_array_new (FALSE, FALSE, sizeof (guint64));
  cpu->bytes = g_string_new (NULL);
  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    cpu->stacks[i] = g_string_new (NULL);
  g_hash_table_insert (self->cpus, g_strdup (key), cpu);
  g_ptr_array_add (self->streams, cpu->stream);
  return cpu;
}

/* Completes the latest event, and its packet too if `ends_packet`. */
static void
finish_event (WeftFtraceSpool *self, Cpu *cpu, gboolean ends_packet)
{
  if (cpu->bytes->len == 0)
    return;

  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    {
      g_string_append_len (cpu->bytes, cpu->stacks[i]->str, (gssize) cpu->stacks[i]->len + 1);
      g_string_truncate (cpu->stacks[i], 0);
    }
  if (!ends_packet)
    return;

  if (!weft_write_at (self->fd, self->size, cpu->bytes->str, cpu->bytes->len))
    self->write_error = errno;
  cpu->packet.end_bit = (guint64) cpu->bytes->len * 8;
  g_array_append_val (cpu->stream->packets, cpu->packet);
  g_array_append_val (cpu->offsets, self->size);
  self->size += cpu->bytes->len;
  g_string_truncate (cpu->bytes, 0);
}

static void
report_loss (WeftFtraceSpool *self, Cpu *cpu, guint64 offset, WeftTime time)
{
  self->is_overwritten |= cpu->follows_loss && cpu->stream->packets->len == 0;
  if (cpu->follows_loss)
    weft_ftrace_report_loss (cpu->stream, self->loader->diagnostics, offset, time, cpu->n_lost);
  cpu->follows_loss = FALSE;
  cpu->n_lost = 0;
}

/* Or NULL, if there are too many. */
static Shape *
learn_shape (WeftFtraceSpool *self, const WeftFtraceBody *body)
{
  Shape *shape = g_hash_table_lookup (self->shapes_by_names, body->shape->str);

  if (shape == NULL && self->shapes->len < WEFT_MAX_TEXT_EVENT_CLASSES)
    {
      shape = g_new (Shape, 1);
      *shape = (Shape){ self->shapes->len, g_strdup (body->shape->str), body->n_fields };
      memset (shape->readings, 0xff, sizeof shape->readings);
      g_ptr_array_add (self->shapes, shape);
      g_hash_table_insert (self->shapes_by_names, shape->names, shape);
    }
  for (guint i = 0; shape != NULL && i < shape->n_fields; i++)
    shape->readings[i] &= body->readings[i];
  return shape;
}

gboolean
weft_ftrace_spool_add_event (WeftFtraceSpool *self,
                             const WeftFtraceLine *line,
                             const WeftFtraceBody *body,
                             guint64 offset)
{
  Cpu *cpu = get_cpu (self, line->instance, line->cpu);
  const Shape *shape = cpu != NULL ? learn_shape (self, body) : NULL;
  WeftTime time = line->time;

  if (shape == NULL)
    return FALSE;

  /* The end of a call is the sum of a rounded time and an exact one. */
  if (time < cpu->packet.end && time >= cpu->packet.end - ROUNDING_NS)
    time = cpu->packet.end;
  finish_event (self, cpu, cpu->follows_loss || cpu->bytes->len >= PACKET_BYTES);
  report_loss (self, cpu, offset, time);
  if (cpu->bytes->len == 0)
    cpu->packet = (WeftPacket){ offset, .begin = time, .flags = WEFT_PACKET_CODED };
  cpu->packet.end = MAX (cpu->packet.end, time);
  cpu->latest = (Record){ { shape->id, time }, line->tid, line->pid, MAX (line->flags, 0) };
  g_string_append_len (cpu->bytes, (const char *) &cpu->latest, sizeof cpu->latest);
  g_string_append_len (cpu->bytes, body->values->str, (gssize) body->values->len);
  self->has_flags |= line->flags >= 0;
  self->has_pids |= line->pid >= 0;
  return TRUE;
}

GString *
weft_ftrace_spool_start_stack (WeftFtraceSpool *self,
                               const WeftFtraceLine *line,
                               WeftFtraceStack stack)
{
  Cpu *cpu = get_cpu (self, line->instance, line->cpu);

  if (cpu == NULL || cpu->bytes->len == 0 || cpu->follows_loss || cpu->stacks[stack]->len > 0
      || cpu->latest.tid != line->tid || ((cpu->latest.flags ^ MAX (line->flags, 0)) & LEVEL_FLAGS))
    return NULL;

  self->has_stacks[stack] = TRUE;
  return cpu->stacks[stack];
}

void
weft_ftrace_spool_add_loss (WeftFtraceSpool *self,
                            const char *instance,
                            int number,
                            guint64 n_events)
{
  Cpu *cpu = get_cpu (self, instance, number);

  if (cpu != NULL)
    {
      cpu->follows_loss = TRUE;
      cpu->n_lost += n_events;
    }
}

void
weft_ftrace_spool_note_overwriting (WeftFtraceSpool *self)
{
  self->is_overwritten = TRUE;
}

static void
describe_context (const WeftFtraceSpool *self, WeftSchema *schema, WeftType *context)
{
  weft_type_add_member (context, "common_pid", weft_ftrace_new_integer (schema, 32, TRUE), NULL);
  if (self->has_pids)
    weft_type_add_member (context, "pid", weft_ftrace_new_integer (schema, 32, TRUE), NULL);
  if (self->has_flags)
    weft_type_add_member (context, "common_flags", weft_ftrace_new_integer (schema, 8, FALSE),
                          NULL);
  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    if (self->has_stacks[i])
      {
        WeftType *stack = weft_schema_new_type (schema, WEFT_TYPE_ARRAY, NULL);

        stack->prefix = weft_ftrace_new_integer (schema, 32, FALSE);
        stack->element = weft_schema_new_type (schema, WEFT_TYPE_STRING, NULL);
        weft_type_add_member (context, weft_ftrace_stack_fields[i], stack, NULL);
      }
}

G_STATIC_ASSERT (WEFT_MAX_TEXT_EVENT_CLASSES < WEFT_MAX_TYPES / (WEFT_FTRACE_MAX_FIELDS + 2));

static void
describe_shape (const Shape *shape, WeftSchema *schema, WeftStreamClass *stream_class)
{
  g_auto (GStrv) names = g_strsplit (shape->names, " ", 0);
  WeftEventClass *class = weft_schema_add_event_class (schema, stream_class, shape->id, names[0]);

  class->payload = weft_schema_new_type (schema, WEFT_TYPE_STRUCT, NULL);
  for (guint i = 0; i < shape->n_fields; i++)
    {
      guint readings = shape->readings[i];
      WeftType *type =
          readings != 0 ? weft_ftrace_new_integer (schema, 64, (readings & WEFT_FTRACE_SIGNED) != 0)
                        : weft_schema_new_type (schema, WEFT_TYPE_STRING, NULL);

      type->base = readings == WEFT_FTRACE_HEXADECIMAL ? 16 : 10;
      weft_type_add_member (class->payload, weft_schema_intern (schema, names[i + 1]), type, NULL);
    }
}

static int
compare_streams (gconstpointer a, gconstpointer b)
{
  const WeftStream *first = *(WeftStream *const *) a, *second = *(WeftStream *const *) b;

  return first->cpu != second->cpu ? first->cpu - second->cpu
                                   : strcmp (first->channel, second->channel);
}

WeftSource *
weft_ftrace_spool_finish (WeftFtraceSpool *self, GError **error)
{
  g_autoptr (WeftSchema) schema = g_steal_pointer (&self->schema);
  WeftStreamClass *class = g_ptr_array_index (schema->stream_classes, 0);

  weft_schema_keep (schema, self, (GDestroyNotify) weft_ftrace_spool_free);
  g_ptr_array_sort (self->streams, compare_streams);
  for (guint i = 0; i < self->streams->len; i++)
    {
      Cpu *cpu = ((WeftStream *) g_ptr_array_index (self->streams, i))->format_data;

      finish_event (self, cpu, TRUE);
      if (cpu->stream->packets->len > 0)
        report_loss (self, cpu, self->file->size, cpu->packet.end);
    }
  if (self->write_error != 0)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE,
                   _ ("its events cannot be written to the cache: %s"),
                   g_strerror (self->write_error));
      return NULL;
    }

  if (self->is_overwritten)
    weft_ftrace_schema_note_overwriting (schema);
  describe_context (self, schema, class->event_context);
  for (guint i = 0; i < self->shapes->len; i++)
    describe_shape (g_ptr_array_index (self->shapes, i), schema, class);
  return weft_schema_seal (schema, error)
             ? weft_ftrace_add_source (self->loader, schema, self->file, self->streams)
             : NULL;
}
