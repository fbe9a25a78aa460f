#include "core/analysis/profile/weft-flames.h"

#include "core/analysis/profile/weft-profile-reports.h"
#include "core/base/weft-counted.h"

#define MAX_FLAMES 250000
#define MAX_INVERTED_DEPTH 256

/* The flames before they are in order. */
typedef struct
{
  WeftStacks paths;
  GArray *flames;
  gboolean inverted;
} Tree;

static WeftFlame *
get_flame (Tree *tree, guint32 path)
{
  if (path == tree->flames->len)
    g_array_set_size (tree->flames, path + 1);
  return &g_array_index (tree->flames, WeftFlame, path);
}

static void
add_cost (Tree *tree, guint32 path, const WeftCost *cost, gboolean is_baseline)
{
  if (path != WEFT_NO_STACK && is_baseline)
    get_flame (tree, path)->baseline += cost->total;
  else if (path != WEFT_NO_STACK)
    weft_cost_add (&get_flame (tree, path)->cost, cost);
}

/* `functions` turns the indexes of a baseline into those of the profile that is shown. */
static void
add_profile (Tree *tree, const WeftProfile *profile, const guint *functions)
{
  g_autofree guint32 *copies = g_new0 (guint32, profile->costs->len);

  add_cost (tree, WEFT_EMPTY_STACK, weft_profile_cost (profile, WEFT_EMPTY_STACK),
            functions != NULL);
  for (guint32 path = 1; path < profile->costs->len; path++)
    {
      WeftCost cost = *weft_profile_cost (profile, path);
      guint32 from = path;
      guint32 copy = tree->inverted ? WEFT_EMPTY_STACK
                                    : copies[weft_stacks_get (&profile->paths, path)->parent];
      guint left = !tree->inverted ? 1 : cost.self > 0 ? MAX_INVERTED_DEPTH : 0;

      if (tree->inverted)
        cost.total = cost.self;
      for (; left > 0 && from != WEFT_EMPTY_STACK; left--, cost.self = 0)
        {
          const WeftFrame *frame = weft_stacks_get (&profile->paths, from);

          copy = weft_stacks_push (&tree->paths, copy,
                                   functions != NULL ? functions[frame->value] : frame->value, 0);
          add_cost (tree, copy, &cost, functions != NULL);
          from = frame->parent;
        }
      copies[path] = copy;
    }
}

/* A function that only the baseline has gets an index that no flame of any width has. */
static guint *
match_functions (const WeftProfile *profile, const WeftProfile *baseline)
{
  guint *functions = g_new (guint, baseline->functions->len + 1);

  for (guint i = 0; i < baseline->functions->len; i++)
    {
      gpointer index;

      functions[i] =
          g_hash_table_lookup_extended (profile->by_identity,
                                        weft_profile_function (baseline, i)->identity, NULL, &index)
              ? GPOINTER_TO_UINT (index)
              : G_MAXUINT;
    }
  return functions;
}

static int
compare_paths (gconstpointer a, gconstpointer b, gpointer data)
{
  gint64 x = get_flame (data, *(const guint32 *) a)->cost.total;
  gint64 y = get_flame (data, *(const guint32 *) b)->cost.total;

  return (x > y) - (x < y);
}

static void
lay_out (WeftFlames *self, Tree *tree)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint32 *heaviest_child = g_new0 (guint32, tree->flames->len);
  g_autofree guint32 *next_sibling = g_new0 (guint32, tree->flames->len);
  g_autofree guint32 *paths = g_new0 (guint32, tree->flames->len);

  for (guint32 path = tree->flames->len - 1; path > 0; path--)
    if (get_flame (tree, path)->cost.total > 0)
      g_array_append_val (order, path);
  g_array_sort_with_data (order, compare_paths, tree);
  for (guint i = 0; i < order->len; i++)
    {
      guint32 path = g_array_index (order, guint32, i);
      guint32 parent = weft_stacks_get (&tree->paths, path)->parent;

      next_sibling[path] = heaviest_child[parent];
      heaviest_child[parent] = path;
    }

  self->flames = g_new (WeftFlame, order->len + 1);
  self->flames[self->n_flames++] = *get_flame (tree, WEFT_EMPTY_STACK);
  for (guint i = 0; i < self->n_flames; i++)
    {
      WeftFlame *parent = &self->flames[i];
      gint64 start = parent->start;

      parent->children = self->flames + self->n_flames;
      self->greatest_change =
          MAX (self->greatest_change, ABS (parent->cost.total - parent->baseline));
      for (guint32 path = heaviest_child[paths[i]]; path != 0; path = next_sibling[path])
        {
          const WeftFlame *found = get_flame (tree, path);

          paths[self->n_flames] = path;
          self->flames[self->n_flames++] =
              (WeftFlame){ weft_profile_function (self->profile,
                                                  weft_stacks_get (&tree->paths, path)->value),
                           found->cost,
                           found->baseline,
                           start,
                           parent->depth + 1,
                           parent };
          start += found->cost.total;
          parent->n_children++;
        }
    }
}

WeftFlames *
weft_flames_new (WeftReport *report, gboolean inverted)
{
  g_return_val_if_fail (report != NULL, NULL);

  const WeftProfile *baseline = weft_report_get_baseline_profile (report);
  g_autoptr (GArray) flames = g_array_new (FALSE, TRUE, sizeof (WeftFlame));
  Tree tree = { .flames = flames, .inverted = inverted };
  WeftFlames *self = g_atomic_rc_box_new (WeftFlames);

  *self =
      (WeftFlames){ weft_report_ref (report), weft_report_get_profile (report), baseline != NULL };
  weft_stacks_init (&tree.paths, MAX_FLAMES);
  add_profile (&tree, self->profile, NULL);
  if (baseline != NULL)
    {
      g_autofree guint *functions = match_functions (self->profile, baseline);

      add_profile (&tree, baseline, functions);
    }
  lay_out (self, &tree);
  weft_stacks_clear (&tree.paths);
  return self;
}

static void
clear_flames (gpointer data)
{
  WeftFlames *self = data;

  weft_report_unref (self->report);
  g_free (self->flames);
}

WEFT_DEFINE_COUNTED (WeftFlames, weft_flames, clear_flames)

gint64
weft_flames_search (const WeftFlames *self, const char *text, gboolean *matches)
{
  g_return_val_if_fail (self != NULL, 0);
  g_return_val_if_fail (text != NULL, 0);

  const WeftProfile *profile = self->profile;
  g_autofree gboolean *is_through = g_new0 (gboolean, profile->costs->len);
  gint64 weight = 0;

  for (guint i = 0; i < profile->functions->len; i++)
    {
      const WeftFunction *function = weft_profile_function (profile, i);

      matches[i] = strcasestr (function->name, text) != NULL
                   || (function->source != NULL && strcasestr (function->source, text) != NULL);
    }
  for (guint32 path = 1; path < profile->costs->len; path++)
    {
      const WeftFrame *frame = weft_stacks_get (&profile->paths, path);

      is_through[path] = is_through[frame->parent] || matches[frame->value];
      weight += is_through[path] ? weft_profile_cost (profile, path)->self : 0;
    }
  return weight;
}
