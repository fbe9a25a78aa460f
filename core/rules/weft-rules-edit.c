#include "core/rules/weft-rules-edit.h"

#include "core/base/weft-text.h"
#include "core/rules/weft-rules-syntax.h"
#include "core/trace/weft-info.h"

/* Lines, counted from 1; both are included. */
typedef struct
{
  guint first;
  guint last;
} Lines;

static char *
join_lines (GStrv lines, Lines part)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = part.first; i <= part.last; i++)
    g_string_append_printf (text, "%s\n", lines[i - 1]);
  return g_strstrip (g_strdup (text->str));
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return (int) ((const Lines *) a)->first - (int) ((const Lines *) b)->first;
}

static GArray *
find_definitions (const WeftRules *self)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (Lines));

  for (guint i = 0; i < self->rules->len; i++)
    {
      guint line = ((const WeftRule *) g_ptr_array_index (self->rules, i))->line;

      g_array_append_val (found, ((Lines){ line, line }));
    }
  for (guint i = 0; i < self->counters->len; i++)
    {
      guint line = g_array_index (self->counters, WeftCounterDefinition, i).line;

      g_array_append_val (found, ((Lines){ line, line }));
    }
  for (guint i = 0; i < self->spans->len; i++)
    {
      const WeftSpanDefinition *span = &g_array_index (self->spans, WeftSpanDefinition, i);
      Lines lines = { span->first_line, span->first_line };

      for (WeftSpanPart part = 0; part < WEFT_N_SPAN_PARTS; part++)
        lines.last = MAX (lines.last, span->lines[part]);
      g_array_append_val (found, lines);
    }
  g_array_sort (found, compare_lines);
  return found;
}

GStrv
weft_rules_list_definitions (const WeftRules *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_auto (GStrv) lines = g_strsplit (self->text, "\n", -1);
  g_autoptr (GArray) found = find_definitions (self);
  GStrv texts = g_new0 (char *, found->len + 1);

  for (guint i = 0; i < found->len; i++)
    texts[i] = join_lines (lines, g_array_index (found, Lines, i));
  return texts;
}

/* Its first line is 0 if there is none. */
static Lines
find_definition (const WeftRules *self, const char *text)
{
  g_auto (GStrv) texts = weft_rules_list_definitions (self);
  g_autoptr (GArray) found = find_definitions (self);

  for (guint i = 0; i < found->len; i++)
    if (g_str_equal (texts[i], text))
      return g_array_index (found, Lines, i);
  return (Lines){ 0 };
}

static gboolean
is_kept_comment (const char *line, const char *after)
{
  line += strspn (line, " \t");
  return *line == '#' && (after == NULL || strstr (after, line) == NULL);
}

/* Comments on lines of their own outlive the definition that they were in. */
static char *
replace_lines (const char *text, Lines part, const char *after)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  GString *out = g_string_new (NULL);

  for (guint i = 0; lines[i] != NULL && (lines[i][0] != '\0' || lines[i + 1] != NULL); i++)
    if (i + 1 == part.first && after != NULL)
      g_string_append_printf (out, "%s\n", after);
    else if (i + 1 < part.first || i + 1 > part.last
             || (i + 1 > part.first && is_kept_comment (lines[i], after)))
      g_string_append_printf (out, "%s\n", lines[i]);
  if (part.first == 0)
    g_string_append_printf (out, "%s\n", after);
  return g_string_free (out, FALSE);
}

gboolean
weft_rules_replace (const WeftTrace *trace,
                    const char *chosen_path,
                    gboolean is_private,
                    const char *before,
                    const char *after,
                    GError **error)
{
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (before != NULL || after != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autofree char *path = chosen_path != NULL
                              ? g_strdup (chosen_path)
                              : weft_info_choose_path (trace, WEFT_RULES_FILE_NAME, is_private);
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (WeftRules) rules = NULL;
  g_autoptr (WeftRules) changed = NULL;
  g_autofree char *text = NULL;
  Lines part = { 0 };

  if (!weft_rules_load (trace, chosen_path, &rules, error))
    return FALSE;
  if (rules != NULL)
    part = find_definition (rules, before != NULL ? before : after);
  if (before == NULL ? part.first > 0 : part.first == 0 && after == NULL)
    return TRUE;

  text = replace_lines (rules != NULL ? rules->text : "", part, after);
  return (changed = weft_rules_parse (text, name, error)) != NULL
         && weft_rules_check (changed, trace, error) && weft_info_write (path, text, error);
}

char *
weft_rules_spell_counter (const char *field, const char *filter)
{
  g_return_val_if_fail (field != NULL, NULL);

  gboolean has_filter = filter != NULL && *filter != '\0';

  return g_strstrip (g_strdelimit (
      g_strconcat ("#+counter: ", field, has_filter ? WEFT_COUNTER_WHERE : NULL, filter, NULL),
      "\r\n", ' '));
}

static char *
quote (const char *text)
{
  GString *quoted = g_string_new (NULL);

  weft_text_append (quoted, text, -1, WEFT_ESCAPE_QUOTED);
  return g_string_free (quoted, FALSE);
}

char *
weft_rules_draft (WeftDraftKind kind, const char *event, const char *end_event, const char *field)
{
  g_return_val_if_fail (event != NULL, NULL);
  g_return_val_if_fail (end_event != NULL, NULL);
  g_return_val_if_fail (field != NULL, NULL);

  g_autofree char *name = quote (event);
  g_autofree char *end_name = quote (end_event);
  g_autofree char *clause = g_strconcat ("event == ", name, NULL);
  const char *bare = g_str_has_prefix (field, "fields.") || g_str_has_prefix (field, "context.")
                         ? strchr (field, '.') + 1
                         : field;
  g_autofree char *path = g_strdelimit (g_strdup (bare), ".", '/');
  g_autofree char *lane =
      g_strcanon (g_strdup (bare), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');

  if (kind == WEFT_DRAFT_SPAN)
    return g_strdup_printf ("span %s\n  begin: %s\n  end: event == %s%s%s", name, clause, end_name,
                            *field != '\0' ? "\n  key: " : "", field);
  if (*field == '\0')
    return g_strdup ("");
  if (kind == WEFT_DRAFT_COUNTER)
    return weft_rules_spell_counter (field, clause);
  return g_strdup_printf ("on %s: %s = field/%s", name,
                          kind == WEFT_DRAFT_TASKS ? "cpu[section/cpu]/thread" : lane, path);
}

WeftDraftKind
weft_rules_classify (const char *definition)
{
  g_return_val_if_fail (definition != NULL, WEFT_DRAFT_STATES);

  g_autoptr (WeftRules) rules = weft_rules_parse (definition, "", NULL);

  if (rules == NULL || rules->spans->len > 0)
    return WEFT_DRAFT_SPAN;
  if (rules->counters->len > 0)
    return WEFT_DRAFT_COUNTER;
  return rules->feeds_model ? WEFT_DRAFT_TASKS : WEFT_DRAFT_STATES;
}
