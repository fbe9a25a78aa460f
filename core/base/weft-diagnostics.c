#include "core/base/weft-diagnostics.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-limits.h"

/* Past this, neighbouring cases of one kind and file are merged, so that memory stays bounded. */
#define MAX_CASES 4096

typedef struct
{
  const char *file;
  WeftDiagnosticKind kind;
  GArray *cases;
} Group;

struct _WeftDiagnostics
{
  GMutex mutex;
  GStringChunk *strings;
  GHashTable *groups;
};

static const char *const kind_names[WEFT_N_DIAGNOSTIC_KINDS] = {
  [WEFT_DIAGNOSTIC_LOST_EVENTS] = "lost-events",
  [WEFT_DIAGNOSTIC_LOST_PACKETS] = "lost-packets",
  [WEFT_DIAGNOSTIC_CLOCKS] = "unrelated-clocks",
  [WEFT_DIAGNOSTIC_LATE_EVENTS] = "late-events",
  [WEFT_DIAGNOSTIC_NOTE] = "note",
  [WEFT_DIAGNOSTIC_METADATA] = "metadata",
  [WEFT_DIAGNOSTIC_UNREADABLE] = "unreadable",
  [WEFT_DIAGNOSTIC_STRAY_FILE] = "stray-file",
  [WEFT_DIAGNOSTIC_CUT] = "cut",
  [WEFT_DIAGNOSTIC_JUNK] = "junk",
  [WEFT_DIAGNOSTIC_BAD_PACKET] = "bad-packet",
  [WEFT_DIAGNOSTIC_BAD_EVENT] = "bad-event",
  [WEFT_DIAGNOSTIC_BAD_INDEX] = "bad-index",
  [WEFT_DIAGNOSTIC_BAD_BOUNDS] = "bad-bounds",
  [WEFT_DIAGNOSTIC_TIME_BACKWARDS] = "time-backwards",
  [WEFT_DIAGNOSTIC_CHECKSUM] = "checksum",
  [WEFT_DIAGNOSTIC_ENCRYPTED] = "encrypted",
};

static guint
group_hash (gconstpointer data)
{
  const Group *group = data;
  return g_str_hash (group->file) + group->kind;
}

static int
compare_groups (gconstpointer left, gconstpointer right)
{
  const Group *a = left, *b = right;
  int by_file = strcmp (a->file, b->file);

  return by_file != 0 ? by_file : (int) a->kind - (int) b->kind;
}

static gboolean
group_equal (gconstpointer a, gconstpointer b)
{
  return compare_groups (a, b) == 0;
}

static void
group_free (gpointer data)
{
  Group *group = data;

  g_array_unref (group->cases);
  g_free (group);
}

WeftDiagnostics *
weft_diagnostics_new (void)
{
  WeftDiagnostics *self = g_atomic_rc_box_new0 (WeftDiagnostics);

  g_mutex_init (&self->mutex);
  self->strings = g_string_chunk_new (1024);
  self->groups = g_hash_table_new_full (group_hash, group_equal, group_free, NULL);
  return self;
}

static void
diagnostics_clear (gpointer data)
{
  WeftDiagnostics *self = data;

  g_hash_table_unref (self->groups);
  g_string_chunk_free (self->strings);
  g_mutex_clear (&self->mutex);
}

WEFT_DEFINE_COUNTED (WeftDiagnostics, weft_diagnostics, diagnostics_clear)

static int
compare_cases (gconstpointer left, gconstpointer right)
{
  const WeftDiagnostic *a = left, *b = right;

  return (a->offset > b->offset) - (a->offset < b->offset);
}

static void
merge_case (WeftDiagnostic *into, const WeftDiagnostic *other)
{
  into->count += other->count;
  if (into->kind == WEFT_DIAGNOSTIC_TIME_BACKWARDS)
    into->amount = MAX (into->amount, other->amount);
  else if (!g_uint64_checked_add (&into->amount, into->amount, other->amount))
    into->amount = G_MAXUINT64;

  if (into->range.begin == WEFT_TIME_NONE)
    into->range = other->range;
  else if (other->range.begin != WEFT_TIME_NONE)
    into->range = weft_range_union (into->range, other->range);
}

static void
halve_cases (GArray *cases)
{
  WeftDiagnostic *all = &g_array_index (cases, WeftDiagnostic, 0);

  g_array_sort (cases, compare_cases);
  for (gsize i = 0; i < cases->len / 2; i++)
    {
      all[i] = all[2 * i];
      merge_case (&all[i], &all[2 * i + 1]);
    }
  g_array_set_size (cases, cases->len / 2);
}

void
weft_diagnostics_append (WeftDiagnostics *self, const WeftDiagnostic *diagnostic)
{
  g_return_if_fail (diagnostic != NULL);

  WeftDiagnostic copy = *diagnostic;
  Group key = { diagnostic->file != NULL ? diagnostic->file : "", diagnostic->kind, NULL };
  Group *group;

  if (self == NULL)
    return;

  g_mutex_lock (&self->mutex);
  group = g_hash_table_lookup (self->groups, &key);
  if (group == NULL)
    {
      key.file = g_string_chunk_insert_const (self->strings, key.file);
      key.cases = g_array_new (FALSE, FALSE, sizeof (WeftDiagnostic));
      group = g_memdup2 (&key, sizeof key);
      g_hash_table_add (self->groups, group);
    }
  if (group->cases->len == MAX_CASES)
    halve_cases (group->cases);

  copy.file = group->file;
  copy.cause = g_string_chunk_insert_const (self->strings, copy.cause);
  g_array_append_val (group->cases, copy);
  g_mutex_unlock (&self->mutex);
}

void
weft_diagnostics_add (WeftDiagnostics *self,
                      WeftDiagnosticKind kind,
                      WeftPlace place,
                      guint64 amount,
                      const char *cause_format,
                      ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  if (self == NULL)
    return;

  va_start (arguments, cause_format);
  cause = g_strdup_vprintf (cause_format, arguments);
  va_end (arguments);
  weft_diagnostics_append (self, &(WeftDiagnostic){ kind, place.file, place.offset, place.range,
                                                    amount, place.cpu, 1, cause });
}

void
weft_diagnostics_append_all (WeftDiagnostics *self, WeftDiagnostics *other)
{
  g_autoptr (GArray) list = weft_diagnostics_list (other);

  for (guint i = 0; i < list->len; i++)
    weft_diagnostics_append (self, &g_array_index (list, WeftDiagnostic, i));
}

/* A growing trace has the packets at its edge decoded more than once. */
static gboolean
is_repetition (const WeftDiagnostic *a, const WeftDiagnostic *b)
{
  return a->offset == b->offset && a->cause == b->cause && a->range.begin == b->range.begin
         && a->amount == b->amount;
}

GArray *
weft_diagnostics_list (WeftDiagnostics *self)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (WeftDiagnostic));
  g_autoptr (GList) groups = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  g_mutex_lock (&self->mutex);
  groups = g_list_sort (g_hash_table_get_keys (self->groups), compare_groups);
  for (const GList *link = groups; link != NULL; link = link->next)
    {
      const Group *group = link->data;

      g_array_sort (group->cases, compare_cases);
      for (guint i = 0; i < group->cases->len; i++)
        {
          const WeftDiagnostic *one = &g_array_index (group->cases, WeftDiagnostic, i);

          if (i == 0 || !is_repetition (one, one - 1))
            g_array_append_vals (list, one, 1);
        }
    }
  g_mutex_unlock (&self->mutex);
  return list;
}

GArray *
weft_diagnostics_summarize (WeftDiagnostics *self)
{
  GArray *list = weft_diagnostics_list (self);
  WeftDiagnostic *all = (WeftDiagnostic *) list->data;
  guint kept = 0;

  for (guint i = 0; i < list->len; i++)
    {
      if (kept > 0 && all[kept - 1].kind == all[i].kind && all[kept - 1].file == all[i].file)
        merge_case (&all[kept - 1], &all[i]);
      else
        all[kept++] = all[i];
    }
  return g_array_set_size (list, kept);
}

const char *
weft_diagnostic_kind_name (WeftDiagnosticKind kind)
{
  return kind_names[kind];
}

gboolean
weft_diagnostic_kind_is_violation (WeftDiagnosticKind kind)
{
  return kind >= WEFT_DIAGNOSTIC_METADATA;
}

gboolean
weft_diagnostic_kind_is_gap (WeftDiagnosticKind kind)
{
  switch (kind)
    {
    case WEFT_DIAGNOSTIC_LOST_EVENTS:
    case WEFT_DIAGNOSTIC_LOST_PACKETS:
    case WEFT_DIAGNOSTIC_CUT:
    case WEFT_DIAGNOSTIC_JUNK:
    case WEFT_DIAGNOSTIC_BAD_PACKET:
    case WEFT_DIAGNOSTIC_BAD_EVENT:
    case WEFT_DIAGNOSTIC_ENCRYPTED:
      return TRUE;
    default:
      return FALSE;
    }
}

/* NULL if the amount says nothing. */
static char *
describe_amount (const WeftDiagnostic *diagnostic)
{
  gulong plural = MIN (diagnostic->amount, G_MAXUINT32);
  g_autofree char *number = g_strdup_printf ("%" G_GUINT64_FORMAT, diagnostic->amount);

  if (diagnostic->amount == 0)
    return NULL;

  switch (diagnostic->kind)
    {
    case WEFT_DIAGNOSTIC_LOST_EVENTS:
      return g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE, "%s event lost", "%s events lost", plural), number);
    case WEFT_DIAGNOSTIC_LOST_PACKETS:
      return g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE, "%s packet lost", "%s packets lost", plural), number);
    case WEFT_DIAGNOSTIC_CUT:
      return g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE, "%s byte missing", "%s bytes missing", plural), number);
    case WEFT_DIAGNOSTIC_STRAY_FILE:
    case WEFT_DIAGNOSTIC_JUNK:
    case WEFT_DIAGNOSTIC_BAD_PACKET:
    case WEFT_DIAGNOSTIC_BAD_EVENT:
    case WEFT_DIAGNOSTIC_ENCRYPTED:
      return g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE, "%s byte skipped", "%s bytes skipped", plural), number);
    case WEFT_DIAGNOSTIC_TIME_BACKWARDS:
      return g_strdup_printf (_ ("by up to %s ns"), number);
    default:
      return NULL;
    }
}

char *
weft_diagnostic_describe (const WeftDiagnostic *diagnostic)
{
  g_return_val_if_fail (diagnostic != NULL, NULL);

  GString *text = g_string_new (diagnostic->cause);
  g_autofree char *amount = describe_amount (diagnostic);

  if (amount != NULL)
    g_string_append_printf (text, ", %s", amount);
  if (diagnostic->count > 1)
    {
      guint count = MIN (diagnostic->count, G_MAXUINT);

      g_string_append (text, ", ");
      g_string_append_printf (
          text, g_dngettext (GETTEXT_PACKAGE, "in %u place", "in %u places", count), count);
    }
  return g_string_free (text, FALSE);
}

static char *
format_seconds (WeftTime time)
{
  return g_strdup_printf ("%s%" G_GINT64_FORMAT ".%09d", time < 0 ? "-" : "",
                          ABS (time) / WEFT_NS_PER_SECOND, (int) (ABS (time) % WEFT_NS_PER_SECOND));
}

char *
weft_diagnostic_to_string (const WeftDiagnostic *diagnostic)
{
  g_return_val_if_fail (diagnostic != NULL, NULL);

  GString *text = g_string_new (diagnostic->file);
  g_autofree char *description = weft_diagnostic_describe (diagnostic);

  if (diagnostic->offset >= 0)
    {
      g_autofree char *offset = g_strdup_printf ("%" G_GINT64_FORMAT, diagnostic->offset);

      g_string_append (text, ", ");
      g_string_append_printf (text, _ ("byte %s"), offset);
    }
  g_string_append_printf (text, "%s%s", text->len > 0 ? ": " : "", description);
  if (diagnostic->range.begin != WEFT_TIME_NONE)
    {
      g_autofree char *begin = format_seconds (diagnostic->range.begin);
      g_autofree char *end = format_seconds (diagnostic->range.end);

      g_string_append (text, ", ");
      g_string_append_printf (text, _ ("between %s and %s"), begin, end);
    }
  return g_string_free (text, FALSE);
}

void
weft_diagnostics_pack (WeftDiagnostics *self, GByteArray *out)
{
  g_autoptr (GArray) list = weft_diagnostics_list (self);

  weft_pack_number (out, list->len);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftDiagnostic *diagnostic = &g_array_index (list, WeftDiagnostic, i);

      weft_pack_number (out, diagnostic->kind);
      weft_pack_string (out, diagnostic->file);
      weft_pack_after (out, diagnostic->offset, -1);
      weft_pack_number (out, diagnostic->range.begin != WEFT_TIME_NONE);
      if (diagnostic->range.begin != WEFT_TIME_NONE)
        {
          weft_pack_after (out, diagnostic->range.begin, 0);
          weft_pack_after (out, diagnostic->range.end, diagnostic->range.begin);
        }
      weft_pack_number (out, diagnostic->amount);
      weft_pack_after (out, diagnostic->cpu, -1);
      weft_pack_number (out, diagnostic->count);
      weft_pack_string (out, diagnostic->cause);
    }
}

void
weft_diagnostics_unpack (WeftDiagnostics *self, WeftUnpacker *in)
{
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftDiagnostic diagnostic = { .range = WEFT_RANGE_NONE };

      diagnostic.kind = weft_unpack_below (in, WEFT_N_DIAGNOSTIC_KINDS);
      diagnostic.file = weft_unpack_string (in);
      diagnostic.offset = weft_unpack_after (in, -1);
      if (weft_unpack_number (in))
        {
          diagnostic.range.begin = weft_unpack_time (in, 0);
          diagnostic.range.end = weft_unpack_time (in, diagnostic.range.begin);
        }
      diagnostic.amount = weft_unpack_number (in);
      diagnostic.cpu = (int) weft_unpack_below (in, WEFT_MAX_CPUS + 1) - 1;
      diagnostic.count = weft_unpack_number (in);
      diagnostic.cause = weft_unpack_string (in);
      weft_diagnostics_append (self, &diagnostic);
    }
}
