/* Arranges the series of the resources into charts, and names them. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/analysis/resources/weft-resources.h"

typedef struct
{
  WeftIndex *index;
  const WeftTrace *trace;
  WeftStore *store;
  GArray *series; /* sorted */
  GPtrArray *charts;
} Builder;

/* `instance` is NULL for what a machine has only once. */
static WeftChart *
add_chart (Builder *self,
           guint machine,
           WeftChartStyle style,
           WeftQuantity quantity,
           const char *name,
           const char *title,
           const char *instance)
{
  WeftChart *chart = weft_chart_new (self->index, machine, self->store, style, quantity);

  chart->min = 0;
  chart->name = instance != NULL ? weft_chart_print (chart, "%s/%s", name, instance) : name;
  chart->title = title;
  chart->subtitle = instance != NULL ? weft_chart_print (chart, "%s", instance) : NULL;
  if (self->trace->machines->len > 1)
    chart->title =
        weft_chart_print (chart, "%s: %s", (char *) self->trace->machines->pdata[machine], title);
  g_ptr_array_add (self->charts, chart);
  return chart;
}

static void
add_load (Builder *self, const WeftCatalog *catalog, guint machine)
{
  WeftCpuLoad *load = weft_cpu_load_new (self->index, catalog, machine);
  WeftChartSeries *series;
  const char *name;
  WeftChart *chart;

  if (load == NULL)
    return;
  chart =
      add_chart (self, machine, WEFT_CHART_LOAD, WEFT_QUANTITY_PERCENT, "load", _ ("Load"), NULL);
  chart->load = load;
  for (guint i = 0; i < WEFT_LOAD_OTHERS && (name = weft_cpu_load_get_name (load, i)) != NULL; i++)
    weft_chart_add (chart, NULL, name, name)->state = i;
  series = weft_chart_add (chart, NULL, "(others)", _ ("Others"));
  series->state = WEFT_LOAD_OTHERS;
  series->is_rest = TRUE;
  series = weft_chart_add (chart, NULL, "(unknown)", _ ("Unknown"));
  series->state = WEFT_LOAD_UNKNOWN;
  series->is_unknown = TRUE;
}

static void
add_cpu (Builder *self, const WeftTimeSeries *series)
{
  g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, series->id);
  WeftChart *chart = series->kind == WEFT_RESOURCE_IDLE
                         ? add_chart (self, series->machine, WEFT_CHART_STATES,
                                      WEFT_QUANTITY_PERCENT, "idle", _ ("Idle states"), number)
                         : add_chart (self, series->machine, WEFT_CHART_LEVEL, WEFT_QUANTITY_HERTZ,
                                      "frequency", _ ("Frequency"), number);

  chart->cpu = (int) series->id;
  chart->subtitle = weft_chart_print (chart, _ ("CPU %d"), chart->cpu);
  if (series->kind == WEFT_RESOURCE_FREQUENCY)
    weft_chart_add (chart, series, "", "");
  for (guint i = 0; series->kind == WEFT_RESOURCE_IDLE && WEFT_IDLE_STATE (i) < WEFT_STORE_STATES;
       i++)
    if ((guint) series->value >> WEFT_IDLE_STATE (i) & 1)
      weft_chart_add (chart, series, weft_chart_print (chart, "state%u", i),
                      weft_chart_print (chart, _ ("State %u"), i))
          ->state = WEFT_IDLE_STATE (i);
}

static int
compare_series (gconstpointer first, gconstpointer second)
{
  const WeftTimeSeries *a = first, *b = second;

  return (int) a->kind - (int) b->kind ?: (int) a->machine - (int) b->machine
                                       ?: (a->id > b->id) - (a->id < b->id)
                                       ?: strcmp (a->name, b->name);
}

/* The series of another kind about the same thing; or NULL. */
static const WeftTimeSeries *
find_sibling (const Builder *self, WeftTimeSeries key, WeftResourceKind kind)
{
  guint place;

  key.kind = kind;
  return g_array_binary_search (self->series, &key, compare_series, &place)
             ? &g_array_index (self->series, WeftTimeSeries, place)
             : NULL;
}

static void
add_throughput (Builder *self, const WeftTimeSeries *account)
{
  gboolean is_disk = account->kind == WEFT_RESOURCE_DISK;
  const WeftTimeSeries *in = find_sibling (self, *account, account->kind + 1),
                       *out = find_sibling (self, *account, account->kind + 2),
                       *moved = is_disk ? find_sibling (self, *account, WEFT_RESOURCE_MOVED) : NULL;
  g_autofree char *name = weft_resource_get_name (account);
  WeftChart *chart;

  if (in == NULL && out == NULL && moved == NULL)
    return;
  chart = add_chart (self, account->machine, WEFT_CHART_RATE, WEFT_QUANTITY_BYTES,
                     is_disk ? "disk" : "network", is_disk ? _ ("Disk") : _ ("Network"), name);
  if (moved != NULL)
    weft_chart_add (chart, moved, "", "");
  if (in == NULL && out == NULL)
    return;
  weft_chart_add (chart, in, is_disk ? "read" : "received", is_disk ? _ ("Read") : _ ("Received"));
  weft_chart_add (chart, out, is_disk ? "written" : "sent", is_disk ? _ ("Written") : _ ("Sent"));
}

static void
add_faults (Builder *self, const WeftTimeSeries *series)
{
  const WeftTimeSeries *user = find_sibling (self, *series, WEFT_RESOURCE_USER_FAULTS);
  gboolean is_sampled = series->kind >= WEFT_RESOURCE_SAMPLED_FAULTS;
  gboolean is_counted = series->kind != WEFT_RESOURCE_FAULT_SAMPLES;
  WeftChart *chart;

  if (user != NULL && user != series)
    return;
  chart = add_chart (self, series->machine, WEFT_CHART_RATE, WEFT_QUANTITY_PLAIN,
                     is_counted ? "page-faults" : "page-fault-samples",
                     is_counted ? _ ("Page faults") : _ ("Page fault samples"),
                     is_sampled ? series->name : NULL);
  if (is_sampled)
    weft_chart_add (chart, series, "", "");
  else
    {
      weft_chart_add (chart, user, "user", _ ("In programs"));
      weft_chart_add (chart, find_sibling (self, *series, WEFT_RESOURCE_KERNEL_FAULTS), "kernel",
                      _ ("In the kernel"));
    }
}

static void
add_heap (Builder *self, const WeftTimeSeries *series)
{
  guint32 pid = series->id;
  g_autofree char *number = pid != 0 ? g_strdup_printf ("%u", pid) : NULL;
  WeftChart *chart = add_chart (self, series->machine, WEFT_CHART_LEVEL, WEFT_QUANTITY_BYTES,
                                "heap", _ ("Heap"), number);

  weft_chart_add (chart, series, "", "");
  if (pid != 0 && *series->label != '\0')
    chart->subtitle = weft_chart_print (chart, "%s (%u)", series->label, pid);
  if (series->end != WEFT_TIME_MAX)
    chart->note = _ ("A heap ends early: it has too many blocks to follow.");
  else if (pid == 0)
    chart->note = _ ("The heap is that of all processes. To tell them apart, record with: lttng "
                     "add-context -u -t vpid");
}

static void
add_series (Builder *self, const WeftTimeSeries *series)
{
  if (series->kind == WEFT_RESOURCE_DISK || series->kind == WEFT_RESOURCE_INTERFACE)
    add_throughput (self, series);
  else if (series->lane == WEFT_NO_LANE)
    return;
  else if (series->kind >= WEFT_RESOURCE_FREQUENCY)
    add_cpu (self, series);
  else if (series->kind == WEFT_RESOURCE_HEAP)
    add_heap (self, series);
  else if (series->kind >= WEFT_RESOURCE_USER_FAULTS)
    add_faults (self, series);
}

GPtrArray *
weft_resources_list_charts (WeftIndex *index, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftSeriesSet *set = weft_resources_get (index);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftCatalog) catalog = NULL;
  g_autoptr (GArray) series = NULL;
  Builder builder = { index, trace };
  gboolean is_full;

  if (!weft_index_build (index, progress, error)
      || (set != NULL && !weft_producer_build (&set->producer, progress, error)))
    return NULL;

  catalog = weft_index_dup_catalog (index);
  builder.charts = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_chart_unref);
  for (guint machine = 0; machine < trace->machines->len; machine++)
    add_load (&builder, catalog, machine);
  if (set == NULL)
    return builder.charts;

  builder.store = set->producer.store;
  builder.series = series = weft_series_set_list (set, &is_full);
  g_array_sort (series, compare_series);
  for (guint i = 0; i < series->len; i++)
    add_series (&builder, &g_array_index (series, WeftTimeSeries, i));
  if (is_full && builder.charts->len > 0)
    ((WeftChart *) builder.charts->pdata[0])->note =
        _ ("The trace has too many disks, interfaces or heaps: the later ones are left out.");
  return builder.charts;
}
