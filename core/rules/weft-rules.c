#include <glib/gi18n-lib.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-error.h"
#include "core/base/weft-text-file.h"
#include "core/rules/weft-rules-syntax.h"
#include "core/trace/weft-info.h"

static const char *const part_names[] = { "begin", "end", "key", "label", "end-key" };

const char *
weft_span_part_name (WeftSpanPart part)
{
  return part_names[part];
}

void
weft_rules_parser_fail (WeftRulesParser *self, const char *format, ...)
{
  va_list arguments;

  if (self->error != NULL)
    return;
  va_start (arguments, format);
  self->error = g_error_new_valist (WEFT_ERROR, WEFT_ERROR_USAGE, format, arguments);
  va_end (arguments);
  g_prefix_error (&self->error, "%s:%u: ", self->rules->name, self->line);
}

WeftTerm *
weft_rules_parser_add_term (WeftRulesParser *self, WeftTerm term)
{
  if (++self->n_terms > WEFT_MAX_RULE_TERMS)
    {
      weft_rules_parser_fail (self, _ ("The rule is too long"));
      return NULL;
    }
  g_ptr_array_add (self->rules->terms, g_memdup2 (&term, sizeof term));
  return g_ptr_array_index (self->rules->terms, self->rules->terms->len - 1);
}

static gboolean
reads_event (const WeftTerm *path)
{
  return g_str_equal (path->name, "field") || g_str_equal (path->name, "section");
}

WeftTerm *
weft_rules_parser_read_path (WeftRulesParser *self, WeftTerm *path)
{
  gboolean is_sound = path->left == NULL && path->right != NULL;

  if (!reads_event (path))
    return path;

  for (const WeftTerm *step = path->right; step != NULL; step = step->right)
    is_sound &= step->left == NULL || step->left->constant.kind == WEFT_DATUM_NUMBER;
  if (!is_sound)
    {
      weft_rules_parser_fail (
          self, _ ("Write %s/NAME, with only a number in any brackets after it"), path->name);
      return NULL;
    }
  path->kind = g_str_equal (path->name, "field") ? WEFT_TERM_FIELD : WEFT_TERM_SECTION;
  path->operand = self->operands->len;
  g_ptr_array_add (self->operands, path);
  return path;
}

static gboolean
is_path (const WeftTerm *path, const char *first, const char *second)
{
  const WeftTerm *rest = path->right;

  return g_str_equal (path->name, first) && path->left != NULL && rest != NULL
         && g_str_equal (rest->name, second) && rest->left == NULL && rest->right == NULL;
}

gboolean
weft_rules_parser_add_rule (WeftRulesParser *self, WeftRule rule)
{
  if (reads_event (rule.path))
    {
      weft_rules_parser_fail (self, _ ("“%s” is the event’s, and cannot be set"), rule.path->name);
      return FALSE;
    }
  rule.target = is_path (rule.path, "cpu", "thread")    ? WEFT_TARGET_CPU_THREAD
                : is_path (rule.path, "thread", "name") ? WEFT_TARGET_THREAD_NAME
                                                        : WEFT_TARGET_LANE;
  *(rule.target == WEFT_TARGET_LANE ? &self->rules->has_lanes : &self->rules->feeds_model) = TRUE;
  rule.operands = self->operands;
  self->operands = g_ptr_array_new ();
  self->n_terms = 0;
  g_ptr_array_add (self->rules->rules, g_memdup2 (&rule, sizeof rule));
  return TRUE;
}

static WeftSpanDefinition *
latest_span (const WeftRulesParser *self)
{
  GArray *spans = self->rules->spans;

  return spans->len > 0 ? &g_array_index (spans, WeftSpanDefinition, spans->len - 1) : NULL;
}

static gboolean
finish_span (WeftRulesParser *self)
{
  const WeftSpanDefinition *span = latest_span (self);

  for (WeftSpanPart part = WEFT_SPAN_BEGIN; span != NULL && part <= WEFT_SPAN_END; part++)
    if (span->parts[part] == NULL)
      {
        self->line = span->lines[part];
        weft_rules_parser_fail (self, _ ("The span “%s” has no “%s:” line"), span->name,
                                part_names[part]);
        return FALSE;
      }
  return TRUE;
}

gboolean
weft_span_name_is_reserved (const char *name)
{
  static const char *const builtin[] = { "",         "wakeup",   "syscall",       "irq", "softirq",
                                         "block-io", "function", "ros2-callback", NULL };

  return g_strv_contains (builtin, name);
}

gboolean
weft_rules_parser_begin_span (WeftRulesParser *self, const char *name)
{
  WeftSpanDefinition span = { name, .file = self->rules->name, .lines = { self->line, self->line },
                              .first_line = self->line };
  gboolean is_taken = weft_span_name_is_reserved (name);

  if (!finish_span (self))
    return FALSE;
  for (guint i = 0; i < self->rules->spans->len; i++)
    is_taken |= g_str_equal (name, g_array_index (self->rules->spans, WeftSpanDefinition, i).name);
  if (is_taken)
    weft_rules_parser_fail (self, _ ("The name “%s” is taken"), name);
  g_array_append_val (self->rules->spans, span);
  return !is_taken;
}

gboolean
weft_rules_parser_set_part (WeftRulesParser *self, WeftSpanPart part, const char *text)
{
  WeftSpanDefinition *span = latest_span (self);

  if (span == NULL || span->parts[part] != NULL)
    {
      weft_rules_parser_fail (self,
                              span == NULL ? _ ("“%s:” needs a line “span NAME” before it")
                                           : _ ("The span already has a “%s:” line"),
                              part_names[part]);
      return FALSE;
    }
  span->parts[part] = text;
  span->lines[part] = self->line;
  return TRUE;
}

void
weft_rules_parser_add_counter (WeftRulesParser *self, const char *text)
{
  const char *where = strstr (text, WEFT_COUNTER_WHERE);
  WeftCounterDefinition counter = {
    g_string_chunk_insert_len (self->rules->strings, text, where != NULL ? where - text : -1),
    where != NULL ? where + strlen (WEFT_COUNTER_WHERE) : "", self->line
  };

  g_array_append_val (self->rules->counters, counter);
}

static void
free_rule (gpointer data)
{
  g_ptr_array_unref (((WeftRule *) data)->operands);
  g_free (data);
}

WeftRules *
weft_rules_parse (const char *text, const char *name, GError **error)
{
  g_autoptr (WeftRules) self = g_atomic_rc_box_new0 (WeftRules);
  WeftRulesParser parser = { self, 1, .operands = g_ptr_array_new () };

  self->name = g_strdup (name);
  self->text = g_strdup (text);
  self->spans = g_array_new (FALSE, FALSE, sizeof (WeftSpanDefinition));
  self->counters = g_array_new (FALSE, FALSE, sizeof (WeftCounterDefinition));
  self->rules = g_ptr_array_new_with_free_func (free_rule);
  self->terms = g_ptr_array_new_with_free_func (g_free);
  self->strings = g_string_chunk_new (1024);

  if (weft_rules_parser_run (&parser))
    finish_span (&parser);
  g_ptr_array_unref (parser.operands);
  if (parser.error == NULL)
    return g_steal_pointer (&self);
  g_propagate_error (error, parser.error);
  return NULL;
}

static WeftRules *
read_rules (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GString) text = weft_text_file_read (path, name, &cause);

  if (text != NULL && strlen (text->str) == text->len)
    return weft_rules_parse (text->str, name, error);
  if (text != NULL)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("%s is not a text file"), name);
  else
    g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE, cause->message);
  return NULL;
}

static void
clear_rules (gpointer data)
{
  WeftRules *self = data;

  g_free (self->name);
  g_free (self->chosen_path);
  g_free (self->text);
  g_array_unref (self->spans);
  g_array_unref (self->counters);
  g_ptr_array_unref (self->rules);
  g_ptr_array_unref (self->terms);
  g_string_chunk_free (self->strings);
}

WEFT_DEFINE_COUNTED (WeftRules, weft_rules, clear_rules)

static gboolean
class_has_operand (const WeftSchema *schema, const WeftEventClass *class, const WeftTerm *operand)
{
  const WeftStreamClass *stream = class->stream_class;
  const char *name = operand->right->name;

  if (weft_type_find_member (stream->event_context, name) >= 0
      || weft_type_find_member (class->context, name) >= 0)
    return TRUE;
  if (operand->kind == WEFT_TERM_FIELD)
    return weft_type_find_member (class->payload, name) >= 0;
  return g_str_equal (name, "cpu") || weft_type_find_member (stream->packet_context, name) >= 0
         || weft_type_find_member (schema->packet_header, name) >= 0;
}

/* Whether an event of the rule is declared, with `operand` unless that is NULL. */
static gboolean
is_declared (const WeftTrace *trace, const WeftRule *rule, const WeftTerm *operand)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSchema *schema = weft_trace_source (trace, i)->schema;

      for (guint j = 0; j < schema->event_classes->len; j++)
        {
          const WeftEventClass *class = g_ptr_array_index (schema->event_classes, j);

          if (g_pattern_match_simple (rule->event, class->name)
              && (operand == NULL || class_has_operand (schema, class, operand)))
            return TRUE;
        }
    }
  return FALSE;
}

gboolean
weft_rules_check (const WeftRules *self, const WeftTrace *trace, GError **error)
{
  /* A growing trace may declare them later. */
  for (guint i = 0; i < self->rules->len && trace->horizon > WEFT_TIME_MAX; i++)
    {
      const WeftRule *rule = g_ptr_array_index (self->rules, i);

      if (!is_declared (trace, rule, NULL))
        {
          g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                       _ ("%s:%u: The trace has no event “%s”"), self->name, rule->line,
                       rule->event);
          return FALSE;
        }
      for (guint j = 0; j < rule->operands->len; j++)
        {
          const WeftTerm *operand = g_ptr_array_index (rule->operands, j);

          if (!is_declared (trace, rule, operand))
            {
              g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("%s:%u: The event “%s” has no %s/%s"), self->name, rule->line,
                           rule->event, operand->name, operand->right->name);
              return FALSE;
            }
        }
    }
  return TRUE;
}

gboolean
weft_rules_load (const WeftTrace *trace, const char *path, WeftRules **rules, GError **error)
{
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_auto (GStrv) places = weft_info_list_paths (trace, WEFT_RULES_FILE_NAME);
  const char *chosen_path = path;

  *rules = NULL;
  for (char **place = places; path == NULL && *place != NULL; place++)
    path = g_file_test (*place, G_FILE_TEST_EXISTS) ? *place : NULL;
  if (path == NULL)
    return TRUE;
  if ((*rules = read_rules (path, error)) != NULL && !weft_rules_check (*rules, trace, error))
    g_clear_pointer (rules, weft_rules_unref);
  if (*rules != NULL)
    (*rules)->chosen_path = g_strdup (chosen_path);
  return *rules != NULL;
}

char *
weft_span_definition_to_text (const WeftSpanDefinition *definition)
{
  g_return_val_if_fail (definition != NULL, NULL);

  GString *text = g_string_new (definition->name);

  g_string_replace (text, "\\", "\\\\", 0);
  g_string_replace (text, "\"", "\\\"", 0);
  g_string_append_c (g_string_prepend (text, "span \""), '"');
  for (WeftSpanPart part = 0; part < WEFT_N_SPAN_PARTS; part++)
    if (definition->parts[part] != NULL)
      g_string_append_printf (text, "\n  %s: %s", part_names[part], definition->parts[part]);
  return g_string_free (text, FALSE);
}

/* Whether `path` is one that `term` stands for, whatever its indexes. */
static gboolean
names_path (const WeftTerm *term, const char *path)
{
  g_autoptr (GString) pattern = g_string_new (NULL);

  for (; term != NULL; term = term->right)
    g_string_append_printf (pattern, "%s%s%s", term->name, term->left != NULL ? "[*]" : "",
                            term->right != NULL ? "/" : "");
  return g_pattern_match_simple (pattern->str, path);
}

static gboolean reads_path (const WeftTerm *term, const char *path);

static gboolean
indexes_read_path (const WeftTerm *term, const char *path)
{
  return term != NULL && (reads_path (term->left, path) || indexes_read_path (term->right, path));
}

/* Conditions do not count: a state that others depend on is still one to look at. */
static gboolean
reads_path (const WeftTerm *term, const char *path)
{
  if (term == NULL || term->kind == WEFT_TERM_CONSTANT)
    return FALSE;
  if (term->kind >= WEFT_TERM_ADD)
    return reads_path (term->left, path) || reads_path (term->right, path);
  return (term->kind == WEFT_TERM_PATH && names_path (term, path))
         || indexes_read_path (term, path);
}

gboolean
weft_rules_path_is_scratch (const WeftRules *self, const char *path)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (path != NULL, FALSE);

  for (guint i = 0; i < self->rules->len; i++)
    {
      const WeftRule *rule = self->rules->pdata[i];

      if (!names_path (rule->path, path)
          && (reads_path (rule->value, path) || indexes_read_path (rule->path, path)))
        return TRUE;
    }
  return FALSE;
}
