/* Times the questions that the window asks about a selection, with the trace already open. */
#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/profile/weft-profile-reports.h"
#include "core/analysis/weft-statistics.h"
#include "core/formats/open/weft-open.h"

#define N_RUNS 21

static const struct
{
  const char *name;
  WeftTopic topic;
  const char *kind;
} questions[] = {
  { "stats", weft_topic_statistics, "threads" },  { "stats", weft_topic_statistics, "cpus" },
  { "stats", weft_topic_statistics, "syscalls" }, { "stats", weft_topic_statistics, "events" },
  { "latency", weft_topic_latency, "wakeup" },    { "latency", weft_topic_latency, "syscall" },
  { "profile", weft_topic_profile, "calls" },
};

/* The least microseconds that it takes, or -1 if the trace has nothing for it. */
static gint64
time_question (const WeftQuestion *question)
{
  gint64 least = G_MAXINT64;

  for (guint run = 0; run < N_RUNS; run++)
    {
      gint64 start = g_get_monotonic_time ();
      g_autoptr (WeftReport) report = weft_ask (question, NULL, NULL);

      if (report == NULL || report->rows->len == 0)
        return -1;
      least = MIN (least, g_get_monotonic_time () - start);
    }
  return least;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftTrace) trace = NULL;
  g_autoptr (WeftIndex) index = NULL;
  WeftTime begin;

  if (argc != 3)
    {
      g_printerr ("Usage: weft-ask TRACE NANOSECONDS\nAsks about the second from that far on.\n");
      return 2;
    }
  trace =
      weft_trace_open ((const char *[]){ argv[1], NULL }, &(WeftOpenOptions){ 0 }, NULL, &error);
  if (trace == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  index = weft_index_new (trace, NULL);
  begin = trace->range.begin + g_ascii_strtoll (argv[2], NULL, 10);
  for (guint i = 0; i < G_N_ELEMENTS (questions); i++)
    {
      g_autoptr (WeftQuestion) question =
          weft_question_new (index, questions[i].topic, questions[i].kind);
      gint64 us;

      question->scope.range = (WeftRange){ begin, begin + WEFT_NS_PER_SECOND };
      if ((us = time_question (question)) >= 0)
        g_print ("  one second: %-8s%-14s%9.3f ms\n", questions[i].name, questions[i].kind,
                 (double) us / 1000);
    }
  return 0;
}
