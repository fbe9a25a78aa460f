#include "core/analysis/profile/weft-profile.h"

#include "core/base/weft-text.h"

#define MAX_PATHS 250000

/* A function that has been entered. */
typedef struct
{
  guint function;
  guint32 path; /* its caller's, if there was no room for its own */
  gboolean has_path;
  gint64 below; /* the total of what it has called */
} Open;

static void
clear_function (gpointer data)
{
  g_free (((WeftFunction *) data)->identity);
  g_free (((WeftFunction *) data)->source);
}

WeftProfile *
weft_profile_new (WeftProfileKind kind)
{
  WeftProfile *self = g_new0 (WeftProfile, 1);

  self->kind = kind;
  self->functions = g_array_new (FALSE, FALSE, sizeof (WeftFunction));
  g_array_set_clear_func (self->functions, clear_function);
  weft_stacks_init (&self->paths, MAX_PATHS);
  self->costs = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (WeftCost)), 1);
  self->by_identity = g_hash_table_new (g_str_hash, g_str_equal);
  self->open = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Open)), 1);
  return self;
}

void
weft_profile_free (WeftProfile *self)
{
  g_hash_table_unref (self->by_identity);
  g_array_unref (self->functions);
  weft_stacks_clear (&self->paths);
  g_array_unref (self->costs);
  g_array_unref (self->open);
  g_free (self);
}

guint
weft_profile_add_function (WeftProfile *self, guint machine, const char *name)
{
  g_autofree char *identity = g_strdup_printf ("%u/%s", machine, name);
  WeftFunction function = { identity, strchr (identity, '/') + 1, .machine = machine };
  gpointer index;

  if (g_hash_table_lookup_extended (self->by_identity, identity, NULL, &index))
    return GPOINTER_TO_UINT (index);
  g_hash_table_insert (self->by_identity, g_steal_pointer (&identity),
                       GUINT_TO_POINTER (self->functions->len));
  return g_array_append_val (self->functions, function)->len - 1;
}

static Open *
get_innermost (const WeftProfile *self)
{
  return &g_array_index (self->open, Open, self->open->len - 1);
}

void
weft_profile_enter (WeftProfile *self, guint function)
{
  const Open *caller = get_innermost (self);
  guint32 path = caller->has_path || self->open->len == 1
                     ? weft_stacks_push (&self->paths, caller->path, function, 0)
                     : WEFT_NO_STACK;
  Open open = { function, path != WEFT_NO_STACK ? path : caller->path, path != WEFT_NO_STACK };

  if (open.path == self->costs->len)
    g_array_set_size (self->costs, open.path + 1);
  self->is_cut |= !open.has_path;
  weft_profile_function (self, function)->n_open++;
  g_array_append_val (self->open, open);
}

void
weft_profile_leave (WeftProfile *self, gint64 own, gint64 count, const WeftCase *worst)
{
  Open open = *get_innermost (self);
  WeftFunction *function = weft_profile_function (self, open.function);
  WeftCost cost = { own, own + open.below, count, *worst };

  g_array_set_size (self->open, self->open->len - 1);
  get_innermost (self)->below += cost.total;
  weft_profile_cost (self, WEFT_EMPTY_STACK)->total += own;
  weft_cost_add (weft_profile_cost (self, open.path), open.has_path ? &cost : &(WeftCost){ own });

  /* A recursive call is another call, but its time is within the outer one's. */
  if (--function->n_open > 0)
    {
      cost.total = 0;
      cost.count = self->kind == WEFT_PROFILE_CALLS ? count : 0;
    }
  weft_cost_add (&function->cost, &cost);
}

static int
compare_paths (gconstpointer a, gconstpointer b, gpointer data)
{
  gint64 x = weft_profile_cost (data, *(const guint32 *) a)->self;
  gint64 y = weft_profile_cost (data, *(const guint32 *) b)->self;

  return (x < y) - (x > y);
}

static void
append_path (GString *out, const WeftProfile *self, guint32 path)
{
  const WeftFrame *frame = weft_stacks_get (&self->paths, path);
  gsize start;

  if (frame->parent != WEFT_EMPTY_STACK)
    {
      append_path (out, self, frame->parent);
      g_string_append_c (out, ';');
    }
  start = out->len;
  weft_text_append (out, weft_profile_function (self, frame->value)->name, -1, WEFT_ESCAPE_LINE);
  g_strdelimit (out->str + start, ";", ':');
}

void
weft_profile_write_folded (const WeftProfile *self, guint64 limit, WeftOutput *output)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (output != NULL);

  g_autoptr (GArray) paths = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint32 path = 1; path < self->costs->len; path++)
    if (weft_profile_cost (self, path)->self > 0)
      g_array_append_val (paths, path);
  g_array_sort_with_data (paths, compare_paths, (gpointer) self);
  for (guint i = 0; i < MIN (paths->len, limit); i++)
    {
      guint32 path = g_array_index (paths, guint32, i);

      append_path (g_string_truncate (line, 0), self, path);
      g_string_append_printf (line, " %" G_GINT64_FORMAT "\n",
                              weft_profile_cost (self, path)->self);
      if (!weft_output_write (output, line->str, line->len))
        return;
    }
}
