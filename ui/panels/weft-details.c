#include "ui/panels/weft-details.h"

#include <glib/gi18n.h>

#include "core/analysis/tracks/weft-locks.h"
#include "core/base/weft-counted.h"
#include "core/base/weft-text.h"
#include "core/export/weft-value-text.h"
#include "core/filter/weft-filter-text.h"
#include "core/index/weft-addresses.h"
#include "core/state/weft-priority.h"
#include "ui/events/weft-event-column.h"
#include "ui/events/weft-event-lines.h"
#include "ui/session/weft-describe.h"
#include "ui/widgets/weft-palette.h"

/* Past this, containers are no longer opened up, and past twice this a scope is cut short. */
#define MAX_DETAILS 150
/* A larger container gets no filter clause. */
#define MAX_CLAUSE_VALUES 64

static void
detail_free (gpointer data)
{
  WeftDetail *detail = data;

  g_free (detail->name);
  g_free (detail->value);
  g_free (detail->clause);
  g_free (detail->path);
  g_free (detail);
}

/* Takes `value`. */
static WeftDetail *
add (GPtrArray *group, const char *name, char *value)
{
  WeftDetail *detail = g_new0 (WeftDetail, 1);

  detail->name = g_strdup (name);
  detail->value = value;
  g_ptr_array_add (group, detail);
  return detail;
}

/* A stack is, once it has a function's name. */
static gboolean
is_worth_opening (const WeftValue *value, const WeftValue *named)
{
  for (guint i = 1; i < value->span; i++)
    if (value[i].type != named[i].type)
      return TRUE;
  return value->n_children > 0
         && (value->type->kind == WEFT_TYPE_STRUCT || value->span > value->n_children + 1
             || weft_value_first_child (value)->type->kind == WEFT_TYPE_STRING);
}

/* Outside a stack, the address follows its name. */
static char *
format_value (const WeftValue *value, const WeftValue *named)
{
  g_autofree char *text = weft_value_to_text (named);

  return value->type != named->type && value->name != NULL
             ? g_strdup_printf ("%s · 0x%" G_GINT64_MODIFIER "x", text, value->u)
             : g_steal_pointer (&text);
}

static void
add_children (GPtrArray *group, const WeftRow *row, const WeftValue *parent, guint depth)
{
  const WeftFields *fields = row->fields;
  const WeftValue *value = weft_value_first_child (parent);

  for (guint i = 0; i < parent->n_children; i++, value = weft_value_next_sibling (value))
    {
      g_autofree char *index = g_strdup_printf ("[%u]", i);
      const WeftValue *named = weft_addresses_find_named (fields, row->named, value);
      gboolean opened =
          is_worth_opening (value, named) && group->len + value->n_children < MAX_DETAILS;
      WeftDetail *detail;

      if (group->len > 2 * MAX_DETAILS)
        {
          add (group, "…", g_strdup (_ ("Export the event to see the rest")));
          return;
        }

      detail = add (group, value->name != NULL ? value->name : index,
                    opened ? g_strdup ("") : format_value (value, named));
      detail->depth = depth;
      detail->path = weft_field_path_of (fields, value);
      detail->clause =
          value->span <= MAX_CLAUSE_VALUES ? weft_filter_clause_for_value (fields, value) : NULL;
      detail->is_number =
          value->type->kind == WEFT_TYPE_REAL
          || (value->type->kind == WEFT_TYPE_INTEGER && !weft_type_is_wide_integer (value->type));
      if (opened)
        add_children (group, row, value, depth + 1);
    }
}

static void
add_packet (GPtrArray *group, const WeftValue *context)
{
  const WeftValue *value = weft_value_first_child (context);

  add (group, _ ("Packet"), g_strdup (""));
  for (guint i = 0; i < MIN (context->n_children, MAX_DETAILS); i++)
    {
      WeftDetail *detail = add (group, value->name, weft_value_to_text (value));

      detail->depth = 1;
      detail->path = weft_field_path_for_packet_member (value->name);
      detail->clause = weft_filter_clause_for_scalar (detail->path, value);
      value = weft_value_next_sibling (value);
    }
}

static void
add_event (WeftDetails *self, const WeftRowPage *page, WeftTimeStyle style)
{
  static const WeftColumnKind kinds[] = { WEFT_COLUMN_TIME,   WEFT_COLUMN_EVENT, WEFT_COLUMN_LEVEL,
                                          WEFT_COLUMN_THREAD, WEFT_COLUMN_CPU,   WEFT_COLUMN_TRACE,
                                          WEFT_COLUMN_CHANNEL };
  const WeftRow *row = weft_page_row (page, 0);
  g_autofree char *printed = NULL;

  self->event_name = weft_text_valid (row->class->name, -1);
  self->title = weft_text_line (row->class->name, -1);
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      WeftEventColumn column = { kinds[i] };
      g_autofree char *name = weft_event_column_dup_title (&column);
      g_autofree char *value = weft_event_column_format (&column, page, 0, style);

      if (*value != '\0')
        add (self->groups[WEFT_DETAILS_GENERAL], name, g_steal_pointer (&value))->clause =
            weft_event_column_dup_clause (&column, row);
    }
  if (row->class->print != NULL && (printed = row->class->print (row->class, row->fields)) != NULL)
    add (self->groups[WEFT_DETAILS_GENERAL], _ ("Printed as"), weft_text_line (printed, -1));
  add_children (self->groups[WEFT_DETAILS_PAYLOAD], row, row->fields->payload, 0);
  add_children (self->groups[WEFT_DETAILS_CONTEXT], row, row->fields->context, 0);
  if (row->packet != NULL && row->packet->payload->n_children > 0)
    add_packet (self->groups[WEFT_DETAILS_CONTEXT], row->packet->payload);
}

static char *
format_length (WeftRange range, WeftTimeBase base)
{
  return base.has_time ? weft_duration_format_exact (range.end - range.begin)
                       : weft_span_format (range.end - range.begin, base);
}

static void
add_range (GPtrArray *group, WeftRange range, WeftTimeBase base, WeftTimeStyle style)
{
  if (range.begin == range.end)
    {
      add (group, _ ("Time"), weft_time_format (range.begin, base, style));
      return;
    }
  add (group, _ ("Start"), weft_time_format (range.begin, base, style));
  add (group, _ ("End"), weft_time_format (range.end, base, style));
  add (group, _ ("Duration"), format_length (range, base));
}

static const WeftDetail *
find_field (const GPtrArray *group, const char *name)
{
  for (guint i = 0; i < group->len; i++)
    {
      const WeftDetail *detail = group->pdata[i];

      if (detail->depth == 0 && g_str_equal (detail->name, name))
        return detail;
    }
  return NULL;
}

/* The fields of the event that begins something, and those that its end adds. Either may be NULL.
 */
static void
add_fields (WeftDetails *self, const WeftRowPage *begin, const WeftRowPage *end)
{
  GPtrArray *group = self->groups[WEFT_DETAILS_PAYLOAD];
  g_autoptr (GPtrArray) later = g_ptr_array_new ();
  gboolean is_new = FALSE;
  const WeftRow *row;

  if (begin != NULL)
    {
      row = weft_page_row (begin, 0);
      self->event_name = weft_text_valid (row->class->name, -1);
      add_children (group, row, row->fields->payload, 0);
    }
  if (end != NULL)
    {
      row = weft_page_row (end, 0);
      add_children (later, row, row->fields->payload, 0);
    }
  for (guint i = 0; i < later->len; i++)
    {
      WeftDetail *detail = later->pdata[i];

      if (detail->depth == 0)
        is_new = find_field (group, detail->name) == NULL;
      /* What is made of a path would look for it in the first event. */
      g_clear_pointer (&detail->path, g_free);
      if (is_new)
        g_ptr_array_add (group, detail);
      else
        detail_free (detail);
    }
}

static void
add_system_call (WeftDetails *self, const WeftSubject *subject)
{
  g_autoptr (WeftRowPage) entry = NULL;
  g_autoptr (WeftRowPage) exit = NULL;
  const WeftValue *result = NULL;

  weft_syscall_fetch_events (subject->index, &subject->lane, subject->interval.begin, &entry,
                             &exit);
  if (exit != NULL)
    result = weft_value_find_member (weft_page_row (exit, 0)->fields->payload, "ret");
  if (result != NULL)
    add (self->groups[WEFT_DETAILS_GENERAL], _ ("Result"), weft_value_to_text (result));
  add_fields (self, entry, exit);
}

/* NULL if the index does not know the thread. */
static WeftDetail *
add_thread (GPtrArray *group, const char *name, WeftIndex *index, const WeftLaneKey *key)
{
  WeftThread thread;
  WeftDetail *detail;

  if (!weft_index_get_thread_by_key (index, key, &thread))
    return NULL;
  detail = add (group, name, weft_describe_thread (thread.name, thread.tid, thread.hex_id));
  detail->clause = weft_filter_clause_for_integer ("tid", thread.tid);
  return detail;
}

/* `detail` may be NULL. */
static void
make_link (WeftDetail *detail, const WeftLaneKey *lane, WeftRange range)
{
  if (detail == NULL)
    return;
  detail->is_link = TRUE;
  detail->lane = *lane;
  detail->range = range;
}

static void
add_holder (GPtrArray *group, WeftIndex *index, const WeftSpan *wait, WeftRange trace)
{
  WeftHolder holder;

  if (!weft_locks_find_main_holder (wait, &holder))
    return;
  if (holder.kind == WEFT_HOLDER_INTERRUPT)
    add (group, _ ("Given by"), g_strdup (_ ("An interrupt")));
  else if (holder.kind == WEFT_HOLDER_GIVER)
    make_link (add_thread (group, _ ("Given by"), index, &holder.thread), &holder.thread,
               holder.range);
  else
    make_link (
        add_thread (group,
                    holder.kind == WEFT_HOLDER_CERTAIN ? _ ("Held by") : _ ("Probably held by"),
                    index, &holder.thread),
        &holder.thread,
        weft_range_intersect (trace, (WeftRange){ holder.span.bar.begin, holder.span.bar.end }));
}

static void
add_hop (GPtrArray *group, const char *name, const WeftSpan *message, gboolean is_forward)
{
  WeftSpan hop;

  if (weft_span_find_hop (message, is_forward, &hop))
    make_link (add (group, name, weft_text_line (hop.bar.name, -1)), &hop.track.thread,
               (WeftRange){ hop.bar.begin, hop.bar.end });
}

static void
add_span (WeftDetails *self,
          const WeftSubject *subject,
          const WeftSpan *span,
          const WeftTrace *trace)
{
  GPtrArray *group = self->groups[WEFT_DETAILS_GENERAL];
  WeftTimeBase base = weft_trace_time_base (trace);
  const char *kind = weft_spans_get_name (span->spans);
  gint64 self_ns = weft_span_get_self_ns (span);
  g_autoptr (WeftRowPage) begin = NULL;
  g_autoptr (WeftRowPage) end = NULL;
  WeftLaneKey sender;

  self->title = weft_text_line (span->bar.name != NULL ? span->bar.name : "", -1);
  self->subtitle = weft_text_line (weft_spans_get_title (span->spans), -1);
  if (span->bar.is_whole)
    add_range (group, subject->range, base, subject->style);
  else
    {
      add (group, _ ("Start"), weft_time_format (span->bar.begin, base, subject->style));
      add (group, _ ("End"), g_strdup (_ ("The trace does not show its end")));
    }
  if (self_ns >= 0 && subject->range.end > subject->range.begin
      && !g_str_equal (kind, WEFT_SPANS_LOCK_WAITS))
    add (group, _ ("Self time"), format_length ((WeftRange){ 0, self_ns }, base));
  add_thread (group, _ ("Thread"), subject->index, &span->track.thread);
  if (weft_tracks_get_sender (weft_spans_get_tracks (span->spans), &span->bar, &sender))
    add_thread (group, g_str_equal (kind, WEFT_SPANS_GIVES) ? _ ("Given by") : _ ("Published by"),
                subject->index, &sender);
  add_hop (group, _ ("Previous hop"), span, FALSE);
  add_hop (group, _ ("Next hop"), span, TRUE);
  add_holder (group, subject->index, span, trace->range);

  weft_span_fetch_events (span, &begin, &end);
  add_fields (self, begin, end);
}

static void
add_waker (WeftDetails *self, const WeftSubject *subject)
{
  GPtrArray *group = self->groups[WEFT_DETAILS_GENERAL];
  WeftInterval woken = subject->interval;
  WeftThread waker;

  /* It is the interval after a wait that knows who ended it. */
  if (weft_state_is_blocked (woken.state)
      && !weft_interval_at (subject->index, &subject->lane, woken.end, &woken))
    return;

  if (woken.waker_kind == WEFT_WAKER_THREAD
      && weft_index_get_thread (subject->index, woken.waker_thread, &waker))
    {
      WeftDetail *detail =
          add (group, _ ("Woken by"), weft_describe_thread (waker.name, waker.tid, waker.hex_id));

      self->wake_time = woken.begin;
      self->waker_lane = weft_lane_key_for_thread (&waker);
      detail->is_waker =
          weft_interval_at (subject->index, &self->waker_lane, woken.begin, &self->waker_interval);
    }
  else if (woken.waker_kind != WEFT_WAKER_NONE && woken.waker_name != NULL)
    add (group,
         woken.waker_kind == WEFT_WAKER_IRQ ? _ ("Woken by interrupt") : _ ("Woken by softirq"),
         g_strdup (woken.waker_name));
}

static void
add_interval (WeftDetails *self, const WeftSubject *subject, const WeftTrace *trace)
{
  GPtrArray *group = self->groups[WEFT_DETAILS_GENERAL];
  const WeftInterval *interval = &subject->interval;
  WeftTimeBase base = weft_trace_time_base (trace);
  WeftRange range =
      weft_range_intersect ((WeftRange){ interval->begin, interval->end }, trace->range);
  g_autofree char *length = weft_span_format (MAX (range.end - range.begin, 0), base);
  gboolean on_thread = subject->lane.kind == WEFT_LANE_THREAD;
  int cpu = on_thread ? interval->cpu : (int) subject->lane.id;
  WeftThread thread = { .name = "", .tid = subject->lane.id, .pid = -1 };
  gboolean has_thread = (interval->thread != WEFT_NO_THREAD
                         && weft_index_get_thread (subject->index, interval->thread, &thread))
                        || on_thread;

  self->title = has_thread ? weft_describe_thread (thread.name, thread.tid, thread.hex_id)
                           : g_strdup_printf (_ ("CPU %d"), cpu);
  self->subtitle = g_strdup_printf ("%s · %s", weft_state_label (interval->state), length);

  if (interval->detail != NULL)
    add (group, on_thread ? _ ("System call") : _ ("Name"), g_strdup (interval->detail));
  if (interval->detail != NULL && on_thread)
    add_system_call (self, subject);
  add_range (group, range, base, subject->style);
  if (has_thread)
    add (group, _ ("Thread"), g_strdup (self->title))->clause =
        weft_filter_clause_for_integer ("tid", thread.tid);
  if (thread.pid >= 0)
    add (group, _ ("Process"), weft_describe_thread ("", thread.pid, thread.hex_id))->clause =
        weft_filter_clause_for_integer ("pid", thread.pid);
  if (cpu >= 0)
    add (group, _ ("CPU"), g_strdup_printf ("%d", cpu))->clause =
        weft_filter_clause_for_integer ("cpu", cpu);
  if (interval->priority != WEFT_NO_PRIORITY)
    add (group, _ ("Priority"),
         weft_priority_describe (interval->priority,
                                 weft_priorities_are_linux (trace, subject->lane.machine)));
  if (on_thread)
    add_waker (self, subject);
}

WeftDetails *
weft_details_gather (const WeftSubject *subject, GCancellable *cancellable, GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (subject->index);
  g_autoptr (WeftRowPage) page = NULL;
  gboolean on_thread = subject->has_lane && subject->lane.kind == WEFT_LANE_THREAD;
  WeftDetails *self;
  WeftSpan span;

  if (subject->has_event)
    {
      g_autoptr (WeftRowList) rows = weft_row_list_new (subject->index, NULL);

      if ((page = weft_row_list_fetch_whole (rows, &subject->event, 0, 1, cancellable, error))
          == NULL)
        return NULL;
    }

  self = g_atomic_rc_box_new0 (WeftDetails);
  for (guint i = 0; i < WEFT_N_DETAIL_GROUPS; i++)
    self->groups[i] = g_ptr_array_new_with_free_func (detail_free);

  if (page != NULL && page->rows->len > 0)
    add_event (self, page, subject->style);
  else if (subject->has_interval && subject->has_lane)
    add_interval (self, subject, trace);
  else if (weft_span_find (subject->index, on_thread ? &subject->lane : NULL, subject->range,
                           &span))
    add_span (self, subject, &span, trace);
  else
    {
      self->title =
          g_strdup (subject->range.begin == subject->range.end ? _ ("Instant") : _ ("Range"));
      add_range (self->groups[WEFT_DETAILS_GENERAL], subject->range, weft_trace_time_base (trace),
                 subject->style);
    }
  return self;
}

static void
details_clear (gpointer data)
{
  WeftDetails *self = data;

  for (guint i = 0; i < WEFT_N_DETAIL_GROUPS; i++)
    g_ptr_array_unref (self->groups[i]);
  g_free (self->title);
  g_free (self->subtitle);
  g_free (self->event_name);
}

WEFT_DEFINE_COUNTED (WeftDetails, weft_details, details_clear)
