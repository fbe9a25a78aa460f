#include "core/analysis/resources/weft-transfers.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/resources/weft-chart-report.h"
#include "core/analysis/resources/weft-files.h"
#include "core/analysis/resources/weft-ledger.h"
#include "core/analysis/resources/weft-resources.h"

#define ADDS_UP WEFT_MEASURE_ADDS_UP

enum
{
  COLUMN_NAME,
  COLUMN_COUNT,
  COLUMN_BYTES,
  COLUMN_IN, /* a count and bytes for each direction */
  COLUMN_ERRORS = COLUMN_IN + 4,
  COLUMN_TOTAL,
  COLUMN_MAX,
};

static WeftReport *
new_report (const WeftQuestion *question, WeftTransfersKind kind)
{
  gboolean is_network = kind == WEFT_TRANSFERS_NETWORK;
  const char *counted[] = { N_ ("Requests"), N_ ("Calls"), N_ ("Packets") };
  const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "count", counted[kind], WEFT_UNIT_COUNT, ADDS_UP },
    { "bytes", N_ ("Bytes"), WEFT_UNIT_COUNT, ADDS_UP | WEFT_MEASURE_MAIN },
    { is_network ? "received" : "reads", is_network ? N_ ("Packets In") : N_ ("Reads"),
      WEFT_UNIT_COUNT, ADDS_UP },
    { is_network ? "received_bytes" : "read_bytes",
      is_network ? N_ ("Bytes In") : N_ ("Bytes Read"), WEFT_UNIT_COUNT, ADDS_UP },
    { is_network ? "sent" : "writes", is_network ? N_ ("Packets Out") : N_ ("Writes"),
      WEFT_UNIT_COUNT, ADDS_UP },
    { is_network ? "sent_bytes" : "written_bytes",
      is_network ? N_ ("Bytes Out") : N_ ("Bytes Written"), WEFT_UNIT_COUNT, ADDS_UP },
    { "errors", N_ ("Errors"), WEFT_UNIT_COUNT, ADDS_UP },
    { "total_ns", N_ ("Total"), WEFT_UNIT_DURATION, ADDS_UP },
    { "max_ns", N_ ("Maximum"), WEFT_UNIT_DURATION },
  };

  return weft_question_new_report (
      question, columns, kind == WEFT_TRANSFERS_FILES ? G_N_ELEMENTS (columns) : COLUMN_TOTAL);
}

/* In a comparison of two traces, hosts count as one. */
static WeftReportRow *
find_row (const WeftQuestion *question,
          WeftReport *report,
          WeftTransfersKind kind,
          const WeftTimeSeries *account)
{
  g_autofree char *name = kind == WEFT_TRANSFERS_FILES
                              ? g_strdup (*account->label != '\0' ? account->label : account->name)
                              : weft_resource_get_name (account);
  g_autofree char *identity =
      g_strdup_printf ("%u/%s", question->compared != NULL ? 0 : account->machine, name);
  WeftReportRow *row = weft_report_find_row (report, identity, name);

  row->lane.machine = account->machine;
  if (kind == WEFT_TRANSFERS_FILES && account->kind == WEFT_FILE_UNKNOWN && *account->label == '\0')
    weft_report_note (report, "%s",
                      _ ("Some descriptors have no known path. Only LTTng records paths: in its "
                         "state dump, and in the calls that open files."));
  return row;
}

static void
add_transfer (WeftReportRow *row, WeftTransfersKind kind, const WeftTransfer *transfer)
{
  WeftReportCell *cells = row->cells;
  gint64 bytes = CLAMP (transfer->bytes, 0, G_MAXINT64 - cells[COLUMN_BYTES].number);

  cells[COLUMN_COUNT].number++;
  cells[COLUMN_BYTES].number += bytes;
  cells[COLUMN_ERRORS].number += transfer->bytes < 0;
  if (transfer->direction != WEFT_TRANSFER_OTHER)
    {
      cells[COLUMN_IN + 2 * transfer->direction].number++;
      cells[COLUMN_IN + 2 * transfer->direction + 1].number += bytes;
    }
  if (kind != WEFT_TRANSFERS_FILES || transfer->duration_ns <= 0)
    return;
  cells[COLUMN_TOTAL].number +=
      MIN (transfer->duration_ns, G_MAXINT64 - cells[COLUMN_TOTAL].number);
  if (transfer->duration_ns > cells[COLUMN_MAX].number)
    {
      cells[COLUMN_MAX].number = transfer->duration_ns;
      row->range = (WeftRange){ transfer->end - transfer->duration_ns, transfer->end };
      row->lane =
          (WeftLaneKey){ WEFT_LANE_THREAD, row->lane.machine, transfer->tid, transfer->end };
      row->has_lane = TRUE;
    }
}

static gboolean
is_in_scope (const WeftQuestion *question,
             WeftTransfersKind kind,
             guint machine,
             const WeftTransfer *transfer)
{
  WeftLaneKey thread;

  if (!weft_scope_has_cpu (&question->scope, machine, transfer->cpu))
    return FALSE;
  if (kind == WEFT_TRANSFERS_NETWORK || weft_scope_get_thread (&question->scope) == NULL)
    return TRUE;
  thread = weft_index_identify_thread (question->index, machine, transfer->tid, transfer->end);
  return weft_scope_has_thread (&question->scope, &thread);
}

static gboolean
has_kind (const GArray *series, guint kind)
{
  for (guint i = 0; i < series->len; i++)
    if (g_array_index (series, WeftTimeSeries, i).kind == kind)
      return TRUE;
  return FALSE;
}

/* Each direction has events of its own, so that 0 would be a claim. */
static void
blank_unrecorded (WeftReport *report, const GArray *series)
{
  for (WeftDirection way = WEFT_TRANSFER_IN; way <= WEFT_TRANSFER_OUT; way++)
    {
      if (has_kind (series, WEFT_RESOURCE_RECEIVED + way))
        continue;
      for (guint i = 0; i < report->rows->len; i++)
        {
          WeftReportCell *cells = ((WeftReportRow *) report->rows->pdata[i])->cells;

          cells[COLUMN_IN + 2 * way].number = cells[COLUMN_IN + 2 * way + 1].number =
              WEFT_NO_NUMBER;
        }
      weft_report_note (report, _ ("The trace has packets in one direction only: it lacks %s."),
                        way == WEFT_TRANSFER_IN ? "netif_receive_skb" : "net_dev_xmit");
    }
}

static void
add_ledger (const WeftQuestion *question,
            WeftReport *report,
            WeftTransfersKind kind,
            WeftSeriesSet *set,
            WeftProgress *progress)
{
  static const guint32 lanes[] = { WEFT_LEDGER_DISKS, WEFT_LEDGER_FILES, WEFT_LEDGER_NETWORK };
  WeftRange range = question->scope.range;
  gboolean is_full;
  g_autoptr (GArray) accounts = weft_series_set_list (set, &is_full);
  g_autofree WeftReportRow **rows = g_new0 (WeftReportRow *, accounts->len);
  g_autoptr (WeftLaneReader) reader = NULL;
  WeftTransfer transfer;

  if (accounts->len == 0)
    return;
  reader = weft_lane_reader_new (set->producer.store, lanes[kind],
                                 (WeftRange){ range.begin - 1, range.end });
  for (guint i = 1; weft_ledger_next (reader, range.begin, &transfer)
                    && (i % 4096 != 0 || !weft_progress_is_cancelled (progress));
       i++)
    {
      const WeftTimeSeries *account =
          transfer.account < accounts->len
              ? &g_array_index (accounts, WeftTimeSeries, transfer.account)
              : NULL;

      if (account == NULL || !is_in_scope (question, kind, account->machine, &transfer))
        continue;
      if (rows[account->number] == NULL)
        rows[account->number] = find_row (question, report, kind, account);
      add_transfer (rows[account->number], kind, &transfer);
    }

  if (report->rows->len == 0)
    return;
  if (kind == WEFT_TRANSFERS_NETWORK)
    blank_unrecorded (report, accounts);
  if (is_full)
    weft_report_note (report, "%s", _ ("There are too many names: the later ones have no row."));
  else if (kind == WEFT_TRANSFERS_FILES && !has_kind (accounts, WEFT_FILE_CLOSED))
    weft_report_note (report, "%s",
                      _ ("The trace has no call to close(), so that a descriptor is taken to keep "
                         "its path."));
}

WeftReport *
weft_transfers_count (const WeftQuestion *question,
                      WeftTransfersKind kind,
                      WeftProgress *progress,
                      GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftSeriesSet *set =
      (kind == WEFT_TRANSFERS_FILES ? weft_files_get : weft_resources_get) (question->index);
  WeftReport *report;

  if (!weft_index_build (question->index, progress, error)
      || (set != NULL && !weft_producer_build (&set->producer, progress, error)))
    return NULL;
  report = new_report (question, kind);
  if (set != NULL)
    add_ledger (question, report, kind, set, progress);
  if (report->rows->len == 0)
    return report;
  weft_question_note_gaps (question, report);
  if (kind == WEFT_TRANSFERS_NETWORK && weft_scope_get_thread (&question->scope) != NULL)
    weft_report_note (report, "%s", _ ("This table covers all threads."));
  return report;
}
