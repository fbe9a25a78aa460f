/* Turns an event's fields into a fact. */
#include <string.h>

#include "core/state/weft-dialect.h"
#include "core/state/weft-syscall-names.h"

/* Linux cuts the names of threads to this. */
#define COMM_LENGTH 15

#define LINUX_UNINTERRUPTIBLE 0x2
#define LINUX_ASLEEP 0x3
/* Each of these has meant dead in some kernel, and stopped, parked or idle in others. */
#define LINUX_ONCE_DEAD 0xcc
#define LINUX_ONCE_PARKED 512
#define LINUX_DEAD_OR_ZOMBIE 0x30
#define LINUX_DEAD_OR_PARKED 0x40
#define LINUX_SLEEP_BITS 0xff
#define LINUX_NO_LOAD 0x400

/* In `common_flags`: a hard interrupt or an NMI; and a softirq. */
#define FLAGS_IN_INTERRUPT 0x48
#define FLAG_IN_SOFTIRQ 0x10

enum
{
  /* Meant for a child that has not run, but given to every ready thread that is not real-time. */
  DUMP_FORKED = 1,
  DUMP_WAITING_FOR_CPU = 2,
  DUMP_WAITING = 5
};

static const char *const softirq_names[] = { "HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                             "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

/* The forms of keys in the cache of names, beside those of texts. */
enum
{
  FORM_COMM = 100,
  FORM_NUMBER
};

G_GNUC_NO_INLINE static WeftName
intern_text (const WeftDialect *self,
             const WeftEvent *event,
             const WeftField *field,
             WeftNameCache *cache)
{
  gsize length;
  const char *text = weft_event_read_text (event, field, &length);

  return cache != NULL ? weft_name_cache_intern (cache, self->names, text, length)
                       : weft_names_intern (self->names, text, length);
}

static inline WeftName
intern_field (const WeftDialect *self,
              const WeftEvent *event,
              const WeftField *field,
              WeftNameCache *cache)
{
  guint64 words[2];
  WeftName *name;

  if (!field->is_comm)
    return field->type != NULL ? intern_text (self, event, field, cache) : 0;
  weft_event_read_comm (event, field, words);
  if (G_UNLIKELY (*(name = weft_name_cache_find (cache, words[0], words[1], 0, FORM_COMM)) == 0))
    *name = intern_text (self, event, field, NULL);
  return *name;
}

static char *
describe_number (const WeftDialect *self, WeftFactKind kind, gint64 number)
{
  gboolean is_softirq = kind == WEFT_FACT_SOFTIRQ_ENTRY || kind == WEFT_FACT_NAME_SOFTIRQ;
  gboolean is_irq = kind == WEFT_FACT_IRQ_ENTRY || kind == WEFT_FACT_NAME_IRQ;
  const char *name = NULL;

  if (is_softirq && (guint64) number < G_N_ELEMENTS (softirq_names))
    name = softirq_names[number];
  else if (kind == WEFT_FACT_SYSCALL_ENTRY)
    name = weft_syscall_name (self->machine, number);
  if (name != NULL)
    return g_strdup (name);
  return g_strdup_printf ("%s %" G_GINT64_FORMAT,
                          is_softirq ? "softirq"
                          : is_irq   ? "irq"
                                     : "syscall",
                          number);
}

static WeftName
intern_number (const WeftDialect *self, WeftFactKind kind, gint64 number, WeftNameCache *cache)
{
  WeftName *name =
      weft_name_cache_find (cache, number, kind, GPOINTER_TO_SIZE (self->machine), FORM_NUMBER);

  if (*name == 0)
    {
      g_autofree char *text = describe_number (self, kind, number);

      *name = weft_names_intern (self->names, text, strlen (text));
    }
  return *name;
}

WeftName
weft_dialect_read_name (const WeftDialect *self,
                        const WeftReading *reading,
                        const WeftEvent *event,
                        WeftNameCache *cache)
{
  WeftFactKind kind = reading->meaning->kind;
  WeftName name;

  if ((reading->name != NULL && weft_fact_kind_is_brief (kind)) || reading->fields == NULL)
    {
      const char *text = reading->name != NULL ? reading->name : "ISR";

      return weft_name_cache_intern (cache, self->names, text, strlen (text));
    }
  if (weft_fact_kind_is_brief (kind)
      && (name = intern_field (self, event, &reading->fields[WEFT_SLOT_NAME], cache)) != 0)
    return name;
  return intern_number (self, kind,
                        weft_event_read_integer (event, &reading->fields[WEFT_SLOT_NUMBER]), cache);
}

static inline gint64
read_or (const WeftEvent *event, const WeftField *field, gint64 fallback)
{
  return field->type != NULL ? weft_event_read_integer (event, field) : fallback;
}

/* `fields` starts at a thread's four slots. */
G_ALWAYS_INLINE static inline void
read_thread (const WeftDialect *self,
             const WeftEvent *event,
             const WeftField *fields,
             gint64 default_tid,
             WeftNameCache *cache,
             WeftFactThread *thread)
{
  thread->tid = default_tid;
  if (fields[WEFT_SLOT_TID].type != NULL
      && (thread->tid = weft_event_read_integer (event, &fields[WEFT_SLOT_TID]))
             == WEFT_CURRENT_TID)
    thread->tid = WEFT_NO_TID;
  thread->pid = read_or (event, &fields[WEFT_SLOT_PID], WEFT_NO_TID);
  thread->name = intern_field (self, event, &fields[WEFT_SLOT_COMM], cache);
  thread->priority = WEFT_NO_PRIORITY;
  if (fields[WEFT_SLOT_PRIORITY].type != NULL)
    {
      gint64 priority = weft_event_read_integer (event, &fields[WEFT_SLOT_PRIORITY]);

      priority = CLAMP (priority, G_MININT32, G_MAXINT32) + self->tracer->priority_offset;
      thread->priority = (gint16) CLAMP (priority, G_MININT16 + 1, G_MAXINT16);
    }
}

/* Kernels differ in the high bit that marks a preemption, but none uses the low eight for it. */
static WeftState
decode_linux_state (const WeftDialect *self, gint64 state)
{
  if ((state & LINUX_SLEEP_BITS) == 0 && !(state == LINUX_ONCE_PARKED && self->parks_at_512))
    return WEFT_STATE_PREEMPTED;
  if ((state & LINUX_DEAD_OR_ZOMBIE) || (state == LINUX_DEAD_OR_PARKED && !self->parks_at_64))
    return WEFT_STATE_ABSENT;
  return (state & LINUX_UNINTERRUPTIBLE) && !(state & LINUX_NO_LOAD) ? WEFT_STATE_UNINTERRUPTIBLE
                                                                     : WEFT_STATE_BLOCKED;
}

static WeftState
decode_dump_status (gint64 status)
{
  if (status == DUMP_WAITING_FOR_CPU || status == DUMP_FORKED)
    return WEFT_STATE_PREEMPTED;
  return status == DUMP_WAITING ? WEFT_STATE_BLOCKED : WEFT_STATE_UNKNOWN;
}

static WeftWakerKind
read_waker_kind (const WeftDialect *self, const WeftEvent *event)
{
  const WeftOrigin *origin = self->events[event->class->index].origin;
  gint64 flags;

  if (origin == NULL || origin->flags.type == NULL)
    return WEFT_WAKER_NONE;
  flags = weft_event_read_integer (event, &origin->flags);
  return flags & FLAGS_IN_INTERRUPT ? WEFT_WAKER_IRQ
         : flags & FLAG_IN_SOFTIRQ  ? WEFT_WAKER_SOFTIRQ
                                    : WEFT_WAKER_THREAD;
}

/* A fork lists the child's id at each level of namespaces, the innermost last. */
static guint32
read_vtid (const WeftEvent *event, const WeftField *field)
{
  g_autoptr (WeftFields) fields = NULL;
  const WeftValue *list;

  if (field->type == NULL || field->type->kind != WEFT_TYPE_ARRAY)
    return read_or (event, field, 0);
  weft_event_decode (event, fields = weft_fields_new ());
  list = weft_value_find_member (fields->payload, field->name);
  return list != NULL && list->n_children > 0 && field->type->element->kind == WEFT_TYPE_INTEGER
             ? weft_value_get_child (list, list->n_children - 1)->u
             : 0;
}

static WeftName
read_program_name (const WeftDialect *self,
                   const WeftEvent *event,
                   const WeftField *field,
                   WeftNameCache *cache)
{
  gsize length;
  const char *path = weft_event_read_text (event, field, &length);
  const char *slash = path != NULL ? memrchr (path, '/', length) : NULL;
  const char *base = slash != NULL ? slash + 1 : path;

  return path != NULL ? weft_name_cache_intern (cache, self->names, base,
                                                MIN (length - (base - path), COMM_LENGTH))
                      : 0;
}

/* A symbol looks like "sys_write+0x0/0x9d". */
static WeftName
read_symbol (const WeftDialect *self, const WeftEvent *event, const WeftField *field)
{
  gsize length;
  const char *text = weft_event_read_text (event, field, &length);
  const char *plus = text != NULL ? memchr (text, '+', length) : NULL;
  gsize prefix = length > 4 && memcmp (text, "sys_", 4) == 0 ? 4 : 0;

  if (text == NULL)
    return 0;
  return weft_names_intern (self->names, text + prefix,
                            (plus != NULL ? (gsize) (plus - text) : length) - prefix);
}

void
weft_dialect_read_fact (const WeftDialect *self,
                        const WeftReading *reading,
                        const WeftEvent *event,
                        WeftNameCache *cache,
                        WeftFact *fact)
{
  const WeftField *fields = reading->fields;
  gint64 number;

  read_thread (self, event, fields, WEFT_CURRENT_TID, cache, &fact->thread);
  read_thread (self, event, fields + WEFT_SLOT_OTHER_TID, WEFT_NO_TID, cache, &fact->other);
  fact->state = WEFT_STATE_OFF_CPU;
  fact->dead_if_exiting = FALSE;

  if (reading->meaning->state != WEFT_STATE_UNKNOWN)
    {
      if (self->marks_preemption)
        fact->state = reading->meaning->state;
      /* perf has no state for a death, and no id for a thread that has been reaped. */
      fact->dead_if_exiting = reading->meaning->state == WEFT_STATE_BLOCKED;
      if (fact->thread.tid == WEFT_NO_TID)
        fact->thread.tid = WEFT_CURRENT_TID;
    }

  switch (reading->meaning->kind)
    {
    case WEFT_FACT_SWITCH:
      if (fields[WEFT_SLOT_STATE].type != NULL && !(self->flags & WEFT_FACT_FIRMWARE))
        {
          number = weft_event_read_integer (event, &fields[WEFT_SLOT_STATE]);
          fact->state = decode_linux_state (self, number);
          fact->dead_if_exiting = (!self->parks_at_64 && (number & LINUX_ONCE_DEAD) != 0
                                   && (number & LINUX_ASLEEP) == 0)
                                  || (!self->knows_release && number == LINUX_DEAD_OR_PARKED);
        }
      break;
    case WEFT_FACT_WAKING:
    case WEFT_FACT_WAKE:
    case WEFT_FACT_MIGRATE:
      fact->target_cpu =
          MIN ((guint64) read_or (event, &fields[WEFT_SLOT_TARGET_CPU], -1), WEFT_FACT_NO_CPU);
      fact->waker = read_waker_kind (self, event);
      break;
    case WEFT_FACT_FORK:
    case WEFT_FACT_DESCRIBE:
    case WEFT_FACT_ALIAS:
      fact->target_cpu =
          MIN ((guint64) read_or (event, &fields[WEFT_SLOT_TARGET_CPU], -1), WEFT_FACT_NO_CPU);
      fact->state = decode_dump_status (read_or (event, &fields[WEFT_SLOT_STATE], 0));
      fact->space = read_or (event, &fields[WEFT_SLOT_SPACE], 0);
      fact->vtid = read_vtid (event, &fields[WEFT_SLOT_VTID]);
      break;
    case WEFT_FACT_EXEC:
      fact->thread.name = read_program_name (self, event, &fields[WEFT_SLOT_NAME], cache);
      break;
    case WEFT_FACT_NAME_SYSCALL:
    case WEFT_FACT_NAME_IRQ:
    case WEFT_FACT_NAME_SOFTIRQ:
      fact->thread.name = read_symbol (self, event, &fields[WEFT_SLOT_NAME]);
      break;
    default:
      break;
    }
}
