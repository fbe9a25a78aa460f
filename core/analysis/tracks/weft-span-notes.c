#include "core/analysis/tracks/weft-span-notes.h"

#include <glib/gi18n-lib.h>

static const char *const notes[WEFT_N_TALLIES] = {
  [WEFT_TALLY_ENDLESS] = N_ ("Spans whose end the trace does not show are not measured."),
  [WEFT_TALLY_CUT] =
      N_ ("Spans that reach into a loss of events or a pause between recordings are not measured."),
  [WEFT_TALLY_THREADLESS] = N_ ("Spans cannot be paired where their events name no thread."),
  [WEFT_TALLY_GUESSED] = N_ ("Spans whose events name no thread are taken to be of one thread."),
  [WEFT_TALLY_UNSTAMPED] =
      N_ ("Messages whose publishing the trace does not show are left out. Trace their publishers "
          "too; before ROS 2 Jazzy, that needs the events dds:*."),
  [WEFT_TALLY_UNNAMED] = N_ ("Runs of callbacks that are older than the trace are left out. Start "
                             "tracing before the nodes."),
  [WEFT_TALLY_INTERNAL] = N_ ("Messages within a process whose publishing the trace does not show "
                              "are left out. They need ROS 2 Iron or later."),
  [WEFT_TALLY_REMOTE] = N_ ("Messages between hosts are only as exact as their clocks agree."),
};

void
weft_span_notes_add (WeftReport *report,
                     const guint64 tallies[WEFT_N_TALLIES],
                     const char *key,
                     const char *end_key)
{
  for (WeftTally i = 0; i < WEFT_N_TALLIES; i++)
    if (notes[i] != NULL && tallies[i] > 0)
      {
        g_autofree char *count = g_strdup_printf ("%" G_GUINT64_FORMAT, tallies[i]);

        /* Translators: a sentence about spans or messages, and their number. */
        weft_report_note (report, _ ("%s Cases in the whole trace: %s."), _ (notes[i]), count);
      }

  if (tallies[WEFT_TALLY_THREADLESS] + tallies[WEFT_TALLY_GUESSED] > 0)
    weft_report_note (report, _ ("Record the thread with “%s”, or for the kernel “%s”."),
                      "lttng add-context -u -t vtid -t vpid", "lttng add-context -k -t tid");
  if (tallies[WEFT_TALLY_KEYLESS_BEGIN] > 0)
    weft_report_note (report, _ ("Begin events without the field “%s” begin no span."), key);
  if (tallies[WEFT_TALLY_KEYLESS] > 0)
    weft_report_note (report,
                      _ ("End events without the field “%s” end no span. If they have the key "
                         "under another name, give that as “end-key:”."),
                      end_key);
  if (report->notes->len == 0 && tallies[WEFT_TALLY_WHOLE] == 0
      && tallies[WEFT_TALLY_BEGUN] + tallies[WEFT_TALLY_STRAY] > 0)
    weft_report_note (report, "%s",
                      tallies[WEFT_TALLY_BEGUN] == 0
                          ? _ ("Spans end in this trace, but none begins.")
                      : tallies[WEFT_TALLY_STRAY] == 0
                          ? _ ("Spans begin in this trace, but none ends.")
                          : _ ("No end event has the thread or the key of a begin event."));
}
