/* Copies each record's fields in the order that weft-perf-schema.c declares. perf_event_open(2) has
 * the layout of the records. */
#include "core/formats/perf/weft-perf-events.h"

#include "core/base/weft-limits.h"

#define WORD 8
/* The words that may follow any record other than a sample. */
#define TAG_TYPES                                                                                  \
  (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU   \
   | PERF_SAMPLE_IDENTIFIER)
/* Those that a sample has before PERF_SAMPLE_ID. */
#define TYPES_BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)

/* From Linux 6.3 and 6.8. */
#define MISC_FILTERED_BY_BPF (1 << 15)
#define BRANCH_COUNTERS (1 << 19)

static inline guint
count_words (guint64 types)
{
  return __builtin_popcountll (types);
}

/* NULL if `present` is 0. */
static inline const guint8 *
take_word (WeftPerfBytes *bytes, guint64 present)
{
  return present != 0 ? weft_perf_take (bytes, 1, WORD) : NULL;
}

/* Returns its end. `bytes` may be NULL, for a field that is absent. */
static inline guint8 *
put (guint8 *out, const guint8 *bytes, gsize size)
{
  return bytes != NULL ? mempcpy (out, bytes, size) : out;
}

/* A word has the process first, and the fields have it second. */
static inline guint8 *
put_thread (guint8 *out, const guint8 *word)
{
  return word != NULL ? put (put (out, word + 4, 4), word, 4) : out;
}

static inline gboolean
take_time (WeftPerfBytes *bytes, guint64 types, WeftPerfEvent *event)
{
  event->time = types & PERF_SAMPLE_TIME ? weft_perf_take_uint (bytes, WORD) : 0;
  /* perf's own mark of none, and the stamps of `perf record --off-cpu`. */
  if (event->time >= G_MAXUINT64 << 32)
    event->time = 0;
  return event->time <= WEFT_TIME_MAX;
}

static inline gboolean
take_cpu (WeftPerfBytes *bytes, guint64 types, WeftPerfEvent *event)
{
  WeftPerfBytes word = weft_perf_take_part (bytes, (types & PERF_SAMPLE_CPU) != 0, WORD);

  event->cpu = word.left > 0 ? (gint32) weft_perf_take_uint (&word, 4) : -1;
  return event->cpu >= -1 && event->cpu < WEFT_MAX_PERF_CPUS;
}

/* All attributes agree on where a record has its id. What perf makes up itself has the id 0. */
static const WeftPerfAttr *
find_attr (const WeftPerfHeader *header, const WeftPerfRecord *record)
{
  const WeftPerfAttr *first = weft_perf_header_attr (header, 0);
  WeftPerfBytes bytes = record->body;
  guint64 types = first->sample_type, id;

  if (header->attrs->len == 1 || (record->type != PERF_RECORD_SAMPLE && !first->tags_all_records))
    return first;

  if (types & PERF_SAMPLE_IDENTIFIER)
    types = 0;
  weft_perf_take (&bytes,
                  record->type == PERF_RECORD_SAMPLE
                      ? count_words (types & TYPES_BEFORE_ID)
                      : bytes.left / WORD - 1
                            - count_words (types & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)),
                  WORD);
  id = weft_perf_take_uint (&bytes, WORD);
  return id == 0 && record->type != PERF_RECORD_SAMPLE
             ? first
             : g_hash_table_lookup (header->attrs_by_id, GSIZE_TO_POINTER (id));
}

static void
skip_counts (WeftPerfBytes *bytes, guint64 format)
{
  guint64 n_counts = format & PERF_FORMAT_GROUP ? weft_perf_take_uint (bytes, WORD) : 1;

  weft_perf_take (
      bytes,
      count_words (format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)),
      WORD);
  weft_perf_take (bytes, n_counts,
                  (gsize) WORD * (1 + count_words (format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))));
}

/* The branches, the registers and the copy of the stack. */
static void
skip_processor_state (WeftPerfBytes *bytes, const WeftPerfAttr *attr)
{
  guint64 count;

  if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
    {
      count = weft_perf_take_uint (bytes, WORD);
      take_word (bytes, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
      weft_perf_take (bytes, count,
                      sizeof (struct perf_branch_entry)
                          + (attr->branch_sample_type & BRANCH_COUNTERS ? WORD : 0));
    }
  if ((attr->sample_type & PERF_SAMPLE_REGS_USER)
      && weft_perf_take_uint (bytes, WORD) != PERF_SAMPLE_REGS_ABI_NONE)
    weft_perf_take (bytes, attr->n_user_registers, WORD);
  if (attr->sample_type & PERF_SAMPLE_STACK_USER)
    {
      weft_perf_take (bytes, count = weft_perf_take_uint (bytes, WORD), 1);
      take_word (bytes, count);
    }
}

/* Items after their count. The result has both. */
static inline WeftPerfBytes
take_counted (WeftPerfBytes *bytes, guint64 present, gsize count_size, gsize item_size)
{
  WeftPerfBytes whole = *bytes;

  if (present != 0)
    weft_perf_take (bytes, weft_perf_take_uint (bytes, count_size), item_size);
  whole.left -= bytes->left;
  return whole;
}

static WeftPerfMeaning
read_sample (const WeftPerfLayout *layout,
             const WeftPerfAttr *attr,
             WeftPerfBytes bytes,
             WeftPerfEvent *event)
{
  const WeftTracefsEvent *tracepoint = weft_perf_find_tracepoint (layout, attr);
  guint64 types = attr->sample_type;
  const guint8 *identifier = take_word (&bytes, types & PERF_SAMPLE_IDENTIFIER);
  guint8 words[9 * WORD], *out = words;
  WeftPerfBytes chain, raw;
  const guint8 *id;

  out = put (out, take_word (&bytes, types & PERF_SAMPLE_IP), WORD);
  out = put_thread (out, take_word (&bytes, types & PERF_SAMPLE_TID));
  bytes.failed |= !take_time (&bytes, types, event);
  out = put (out, take_word (&bytes, types & PERF_SAMPLE_ADDR), WORD);
  id = take_word (&bytes, types & PERF_SAMPLE_ID);
  out = put (out, id != NULL ? id : identifier, WORD);
  out = put (out, take_word (&bytes, types & PERF_SAMPLE_STREAM_ID), WORD);
  bytes.failed |= !take_cpu (&bytes, types, event);
  out = put (out, take_word (&bytes, types & PERF_SAMPLE_PERIOD), WORD);
  if (types & PERF_SAMPLE_READ)
    skip_counts (&bytes, attr->read_format);
  chain = take_counted (&bytes, types & PERF_SAMPLE_CALLCHAIN, WORD, WORD);
  raw = take_counted (&bytes, types & PERF_SAMPLE_RAW, 4, 1);
  skip_processor_state (&bytes, attr);
  out = put (out, take_word (&bytes, types & PERF_SAMPLE_WEIGHT_TYPE), WORD);
  out = put (out, take_word (&bytes, types & PERF_SAMPLE_DATA_SRC), WORD);
  out = put (out, take_word (&bytes, types & PERF_SAMPLE_TRANSACTION), WORD);
  if (bytes.failed)
    return WEFT_PERF_IS_BAD;
  if (layout->has_time && event->time == 0)
    return WEFT_PERF_IS_UNTIMED;

  event->id = WEFT_PERF_EVENT_SAMPLE + attr->index;
  g_byte_array_append (event->fields, words, out - words);
  if (chain.left > 0)
    g_byte_array_append (event->fields, chain.next, chain.left);
  if (!weft_perf_attr_has_data (attr))
    return WEFT_PERF_IS_EVENT;
  if (tracepoint == NULL)
    g_byte_array_append (event->fields, raw.next, raw.left);
  else if (!weft_tracefs_event_encode (tracepoint, raw.next + 4, raw.left - 4, event->fields))
    return WEFT_PERF_IS_BAD;
  return WEFT_PERF_IS_EVENT;
}

/* Takes the thread, the time and the CPU from the end of `bytes`. Returns the thread's word. */
static const guint8 *
take_tag (WeftPerfBytes *bytes, const WeftPerfAttr *attr, WeftPerfEvent *event)
{
  static const guint8 nobody[WORD] = { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff };
  guint64 types = attr->tags_all_records ? attr->sample_type & TAG_TYPES : 0;
  WeftPerfBytes tag = *bytes;
  const guint8 *thread;

  *bytes = weft_perf_take_part (&tag, tag.left / WORD - count_words (types), WORD);
  thread = take_word (&tag, types & PERF_SAMPLE_TID);
  bytes->failed |= !take_time (&tag, types, event);
  weft_perf_take (&tag, count_words (types & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)), WORD);
  bytes->failed |= !take_cpu (&tag, types, event);

  /* What perf makes up has zeros for a tag. */
  if ((types & PERF_SAMPLE_TIME) && event->time == 0)
    {
      event->cpu = -1;
      thread = NULL;
    }
  return thread != NULL ? thread : nobody;
}

static void
copy_words (WeftPerfBytes *bytes, guint count, GByteArray *out)
{
  WeftPerfBytes words = weft_perf_take_part (bytes, count, WORD);

  if (!words.failed)
    g_byte_array_append (out, words.next, words.left);
}

static void
copy_string (WeftPerfBytes *bytes, GByteArray *out)
{
  const guint8 *end = !bytes->failed ? memchr (bytes->next, '\0', bytes->left) : NULL;

  if (end != NULL)
    g_byte_array_append (out, bytes->next, end + 1 - bytes->next);
  bytes->failed = end == NULL;
}

static WeftPerfDirection
find_direction (guint misc)
{
  if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
    return WEFT_PERF_SWITCH_IN;
  return misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? WEFT_PERF_SWITCH_OUT_PREEMPTED
                                                    : WEFT_PERF_SWITCH_OUT;
}

static WeftPerfMeaning
read_tagged (const WeftPerfAttr *attr, const WeftPerfRecord *record, WeftPerfEvent *event)
{
  WeftPerfBytes bytes = record->body;
  const guint8 *thread = take_tag (&bytes, attr, event);
  WeftPerfMeaning meaning = WEFT_PERF_IS_EVENT;
  GByteArray *out = event->fields;

  put_thread (g_byte_array_set_size (out, WORD)->data, thread);
  switch (record->type)
    {
    case PERF_RECORD_COMM:
      event->id = WEFT_PERF_EVENT_COMM;
      copy_words (&bytes, 1, out);
      copy_string (&bytes, out);
      g_byte_array_append (out, &(guint8){ (record->misc & PERF_RECORD_MISC_COMM_EXEC) != 0 }, 1);
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      event->id = record->type == PERF_RECORD_FORK ? WEFT_PERF_EVENT_FORK : WEFT_PERF_EVENT_EXIT;
      copy_words (&bytes, 3, out);
      break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      event->id = record->type == PERF_RECORD_MMAP ? WEFT_PERF_EVENT_MMAP : WEFT_PERF_EVENT_MMAP2;
      copy_words (&bytes, 4, out);
      weft_perf_take (&bytes, record->type == PERF_RECORD_MMAP ? 0 : 4, WORD);
      copy_string (&bytes, out);
      break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      event->id = record->type == PERF_RECORD_SWITCH ? WEFT_PERF_EVENT_SWITCH
                                                     : WEFT_PERF_EVENT_SWITCH_CPU_WIDE;
      g_byte_array_append (out, thread, WORD);
      g_byte_array_append (out, &(guint8){ find_direction (record->misc) }, 1);
      copy_words (&bytes, record->type == PERF_RECORD_SWITCH ? 0 : 1, out);
      break;
    default:
      take_word (&bytes, record->type == PERF_RECORD_LOST);
      event->n_lost = weft_perf_take_uint (&bytes, WORD);
      meaning = record->type == PERF_RECORD_LOST || event->time != 0 ? WEFT_PERF_IS_LOSS
                                                                     : WEFT_PERF_IS_LOSS_TOTAL;
    }
  return bytes.failed ? WEFT_PERF_IS_BAD : meaning;
}

static gboolean
is_wanted (const WeftPerfRecord *record, const WeftPerfHeader *header)
{
  switch (record->type)
    {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_LOST:
      return TRUE;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      return header->has_switches;
    case PERF_RECORD_LOST_SAMPLES:
      return !(record->misc & MISC_FILTERED_BY_BPF);
    default:
      return FALSE;
    }
}

WeftPerfMeaning
weft_perf_event_read (const WeftPerfLayout *layout,
                      const WeftPerfRecord *record,
                      WeftPerfEvent *event)
{
  const WeftPerfAttr *attr;

  if (!is_wanted (record, layout->header))
    return WEFT_PERF_IS_OTHER;
  if (record->body.left % WORD != 0 || (attr = find_attr (layout->header, record)) == NULL)
    return WEFT_PERF_IS_BAD;

  /* g_byte_array_set_size() would take a tenth of the time. */
  event->fields->len = 0;
  return record->type == PERF_RECORD_SAMPLE ? read_sample (layout, attr, record->body, event)
                                            : read_tagged (attr, record, event);
}
