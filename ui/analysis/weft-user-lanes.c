#include "ui/analysis/weft-user-lanes.h"

#include <glib/gi18n.h>

#include "core/rules/weft-rules-edit.h"
#include "ui/analysis/weft-analyses.h"
#include "ui/analysis/weft-counter-lane.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

typedef struct
{
  char *expression;
  char *filter;
  char *definition; /* NULL unless the file has it */
  WeftLane *lane;
} Counter;

typedef struct
{
  WeftTrace *trace;
  char *chosen_path;
  gboolean is_private;
  char *before;
  char *after;
} Edit;

struct _WeftUserLanes
{
  GObject parent_instance;
  WeftSession *session; /* which owns this */
  GtkWidget *view;      /* weak */
  WeftRules *rules;     /* or NULL */
  char *chosen_path;
  GHashTable *in_use; /* the definitions of the rules and spans that the index has */
  GPtrArray *counters;
  GQueue edits;
  WeftJob *job;
  gboolean will_apply;
  guint removal_source;
};

G_DEFINE_FINAL_TYPE (WeftUserLanes, weft_user_lanes, G_TYPE_OBJECT)

static guint saved_signal;

static void
free_counter (gpointer data)
{
  Counter *counter = data;

  g_free (counter->expression);
  g_free (counter->filter);
  g_free (counter->definition);
  g_object_unref (counter->lane);
  g_free (counter);
}

static void
free_edit (gpointer data)
{
  Edit *edit = data;

  weft_trace_unref (edit->trace);
  g_free (edit->chosen_path);
  g_free (edit->before);
  g_free (edit->after);
  g_free (edit);
}

/* NULL, after saying why, if it does not suit the trace. */
static Counter *
show_counter (WeftUserLanes *self, const char *expression, const char *filter)
{
  g_autoptr (GError) error = NULL;
  WeftLane *lane;
  Counter *counter;

  for (guint i = 0; i < self->counters->len; i++)
    if (g_str_equal ((counter = self->counters->pdata[i])->expression, expression)
        && g_str_equal (counter->filter, filter))
      return counter;

  if ((lane = weft_counter_lane_new (self->session, expression, filter, &error)) == NULL)
    {
      weft_session_say (self->session, "%s", error->message);
      return NULL;
    }
  counter = g_memdup2 (&(Counter){ g_strdup (expression), g_strdup (filter), NULL, lane },
                       sizeof (Counter));
  g_ptr_array_add (self->counters, counter);
  g_list_store_append (weft_session_get_extra_lanes (self->session), lane);
  return counter;
}

static void
show_saved_counters (WeftUserLanes *self)
{
  GListStore *lanes = weft_session_get_extra_lanes (self->session);
  g_auto (GStrv) lines = g_strsplit (self->rules != NULL ? self->rules->text : "", "\n", -1);
  g_autoptr (GHashTable) saved = g_hash_table_new (NULL, NULL);

  for (guint i = 0; self->rules != NULL && i < self->rules->counters->len; i++)
    {
      const WeftCounterDefinition *wanted =
          &g_array_index (self->rules->counters, WeftCounterDefinition, i);
      Counter *counter = show_counter (self, wanted->field, wanted->filter);

      if (counter == NULL)
        continue;
      g_free (counter->definition);
      counter->definition = g_strstrip (g_strdup (lines[wanted->line - 1]));
      g_hash_table_add (saved, counter);
    }
  for (guint i = self->counters->len, position; i-- > 0;)
    {
      const Counter *counter = g_ptr_array_index (self->counters, i);

      if (counter->definition == NULL || g_hash_table_contains (saved, counter))
        continue;
      if (g_list_store_find (lanes, counter->lane, &position))
        g_list_store_remove (lanes, position);
      g_ptr_array_remove_index (self->counters, i);
    }
}

/* A session that closes empties the timeline too, but its view is gone by now. */
static void
forget_removed_counters (gpointer data)
{
  WeftUserLanes *self = data;

  self->removal_source = 0;
  if (self->view == NULL || gtk_widget_get_root (self->view) == NULL)
    return;
  for (guint i = self->counters->len; i-- > 0;)
    {
      const Counter *counter = g_ptr_array_index (self->counters, i);

      if (g_list_store_find (weft_session_get_extra_lanes (self->session), counter->lane, NULL))
        continue;
      if (counter->definition != NULL)
        weft_user_lanes_replace (self, counter->definition, NULL);
      g_ptr_array_remove_index (self->counters, i);
    }
}

static void
on_lanes_changed (WeftUserLanes *self, guint position, guint n_removed)
{
  if (n_removed > 0 && self->removal_source == 0)
    self->removal_source = g_idle_add_once (forget_removed_counters, self);
}

/* Those that are no counters, as a set. */
static GHashTable *
collect_definitions (const WeftRules *rules)
{
  GHashTable *set = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) texts = rules != NULL ? weft_rules_list_definitions (rules) : NULL;

  for (char **text = texts; text != NULL && *text != NULL; text++)
    if (weft_rules_classify (*text) != WEFT_DRAFT_COUNTER)
      g_hash_table_add (set, g_strdup (*text));
  return set;
}

static gboolean
add_span (WeftUserLanes *self, const char *text)
{
  g_autoptr (WeftRules) parsed = weft_rules_parse (text, "", NULL);

  return parsed != NULL && parsed->spans->len == 1 && parsed->rules->len == 0
         && weft_analyses_add_span (weft_analyses_get (self->session),
                                    (const WeftSpanDefinition *) parsed->spans->data, NULL);
}

/* An index keeps its rules for life. */
static void
apply (WeftUserLanes *self)
{
  g_autoptr (GHashTable) wanted = collect_definitions (self->rules);
  gboolean needs_reload = FALSE;
  GHashTableIter texts;
  char *text;

  self->will_apply = FALSE;
  g_hash_table_iter_init (&texts, wanted);
  while (g_hash_table_iter_next (&texts, (gpointer *) &text, NULL))
    if (!g_hash_table_contains (self->in_use, text))
      {
        needs_reload = needs_reload || !add_span (self, text);
        g_hash_table_add (self->in_use, g_strdup (text));
      }
  if (self->view == NULL
      || (!needs_reload && g_hash_table_size (self->in_use) == g_hash_table_size (wanted)))
    return;
  if (weft_session_get_trace (self->session)->horizon > WEFT_TIME_MAX
      && !weft_session_is_stream (self->session))
    gtk_widget_activate_action (self->view, "win.reload", NULL);
  else
    weft_session_say (self->session, "%s", _ ("The change shows once the trace is opened again"));
}

static gpointer
save (gpointer data, GCancellable *cancellable, GError **error)
{
  const Edit *edit = data;
  WeftRules *rules = NULL;

  if ((edit->before ?: edit->after) == NULL
      || weft_rules_replace (edit->trace, edit->chosen_path, edit->is_private, edit->before,
                             edit->after, error))
    weft_rules_load (edit->trace, edit->chosen_path, &rules, error);
  return rules;
}

static void
go_on (WeftUserLanes *self)
{
  if (weft_job_is_busy (self->job))
    return;
  if (self->edits.length > 0)
    weft_job_start (self->job, g_queue_pop_head (&self->edits));
  else if (self->will_apply)
    apply (self);
}

static void
on_saved (gpointer owner, gpointer edit, gpointer rules, const GError *error)
{
  WeftUserLanes *self = owner;

  if (error == NULL)
    {
      g_clear_pointer (&self->rules, weft_rules_unref);
      self->rules = rules != NULL ? weft_rules_ref (rules) : NULL;
    }
  if (self->edits.length == 0 && self->view != NULL)
    show_saved_counters (self);
  if (error != NULL && !g_signal_has_handler_pending (self, saved_signal, 0, FALSE))
    weft_session_say (self->session, _ ("The lane was not saved: %s"), error->message);
  g_signal_emit (self, saved_signal, 0, error != NULL ? error->message : NULL);
  go_on (self);
}

void
weft_user_lanes_replace (WeftUserLanes *self, const char *before, const char *after)
{
  g_return_if_fail (WEFT_IS_USER_LANES (self));

  const WeftBookmarkList *bookmarks =
      weft_bookmark_model_get_list (weft_session_get_bookmarks (self->session));
  Edit edit = { weft_trace_ref (weft_session_get_trace (self->session)),
                g_strdup (self->chosen_path), bookmarks != NULL && bookmarks->is_fallback,
                g_strdup (before), g_strdup (after) };

  g_queue_push_tail (&self->edits, g_memdup2 (&edit, sizeof edit));
  go_on (self);
}

void
weft_user_lanes_apply (WeftUserLanes *self)
{
  g_return_if_fail (WEFT_IS_USER_LANES (self));

  self->will_apply = TRUE;
  go_on (self);
}

const WeftRules *
weft_user_lanes_get_rules (WeftUserLanes *self)
{
  g_return_val_if_fail (WEFT_IS_USER_LANES (self), NULL);

  return self->rules;
}

void
weft_user_lanes_keep_span (WeftUserLanes *self, const WeftSpanDefinition *definition)
{
  g_return_if_fail (WEFT_IS_USER_LANES (self));

  char *text = weft_span_definition_to_text (definition);

  weft_user_lanes_replace (self, NULL, text);
  g_hash_table_add (self->in_use, text);
}

void
weft_user_lanes_add_counter (WeftUserLanes *self,
                             const char *expression,
                             const char *filter,
                             gboolean keeps)
{
  g_return_if_fail (WEFT_IS_USER_LANES (self));

  const Counter *counter = show_counter (self, expression, filter);
  g_autofree char *text = weft_rules_spell_counter (expression, filter);

  if (keeps && counter != NULL && counter->definition == NULL)
    weft_user_lanes_replace (self, NULL, text);
}

void
weft_user_lanes_list_counters (WeftUserLanes *self, WeftView *view)
{
  g_return_if_fail (WEFT_IS_USER_LANES (self));

  for (guint i = 0; i < self->counters->len; i++)
    {
      const Counter *counter = g_ptr_array_index (self->counters, i);

      weft_view_add_counter (view, counter->expression, counter->filter);
    }
}

static void
weft_user_lanes_finalize (GObject *object)
{
  WeftUserLanes *self = WEFT_USER_LANES (object);

  g_clear_handle_id (&self->removal_source, g_source_remove);
  g_clear_weak_pointer (&self->view);
  weft_job_free (self->job);
  g_queue_clear_full (&self->edits, free_edit);
  g_ptr_array_unref (self->counters);
  g_hash_table_unref (self->in_use);
  g_clear_pointer (&self->rules, weft_rules_unref);
  g_free (self->chosen_path);
  G_OBJECT_CLASS (weft_user_lanes_parent_class)->finalize (object);
}

static void
weft_user_lanes_class_init (WeftUserLanesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_user_lanes_finalize;
  saved_signal = g_signal_new ("saved", WEFT_TYPE_USER_LANES, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
weft_user_lanes_init (WeftUserLanes *self)
{
  static const WeftJobFuncs funcs = { save, on_saved, free_edit,
                                      (GDestroyNotify) weft_rules_unref };

  self->counters = g_ptr_array_new_with_free_func (free_counter);
  self->job = weft_job_new (&funcs, self);
}

void
weft_user_lanes_install (GtkWidget *view, WeftSession *session)
{
  g_return_if_fail (WEFT_IS_SESSION (session));

  WeftUserLanes *self = g_object_new (WEFT_TYPE_USER_LANES, NULL);
  WeftRules *rules = weft_index_get_rules (weft_session_get_index (session));

  self->session = session;
  g_set_weak_pointer (&self->view, view);
  self->rules = rules != NULL ? weft_rules_ref (rules) : NULL;
  self->chosen_path = rules != NULL ? g_strdup (rules->chosen_path) : NULL;
  self->in_use = collect_definitions (rules);
  g_object_set_data_full (G_OBJECT (session), "weft-user-lanes", self, g_object_unref);
  weft_watch (weft_session_get_extra_lanes (session), "items-changed", on_lanes_changed, self);
  show_saved_counters (self);
}

WeftUserLanes *
weft_user_lanes_get (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  return g_object_get_data (G_OBJECT (session), "weft-user-lanes");
}
