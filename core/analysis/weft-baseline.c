#include "core/analysis/weft-baseline.h"

#include "core/formats/open/weft-open.h"
#include "core/index/weft-index-private.h"

WeftIndex *
weft_baseline_open (WeftIndex *model,
                    const char *const *paths,
                    GCancellable *cancellable,
                    GError **error)
{
  g_return_val_if_fail (model != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftIndexOptions options = model->options;
  g_autoptr (WeftTrace) trace = weft_trace_open (
      paths, &(WeftOpenOptions){ .jobs = options.jobs, .no_cache = options.no_cache }, cancellable,
      error);
  g_auto (GStrv) symbol_paths = weft_index_dup_symbol_paths (model);
  g_autoptr (WeftRules) rules = NULL;

  if (trace == NULL
      || !weft_rules_load (trace, model->rules != NULL ? model->rules->chosen_path : NULL, &rules,
                           error))
    return NULL;
  options.rules = rules;
  options.symbol_paths = (const char *const *) symbol_paths;
  return weft_index_new (trace, &options);
}
