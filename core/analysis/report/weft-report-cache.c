#include "core/analysis/report/weft-report-cache.h"

#include "core/index/weft-section.h"

typedef struct
{
  WeftProducer producer;
  WeftReport *report;
} Section;

static void
pack_text (GByteArray *out, const char *text)
{
  weft_pack_number (out, text != NULL);
  if (text != NULL)
    weft_pack_string (out, text);
}

static const char *
unpack_text (WeftUnpacker *in, WeftReport *report)
{
  return weft_unpack_number (in) ? weft_report_keep (report, weft_unpack_string (in)) : NULL;
}

static void
pack_report (const WeftReport *report, GByteArray *out)
{
  for (guint i = 0; report->histogram != NULL && i < WEFT_HISTOGRAM_BARS; i++)
    weft_pack_number (out, report->histogram[i]);
  pack_text (out, report->sentence);
  weft_pack_number (out, report->notes->len);
  for (guint i = 0; i < report->notes->len; i++)
    weft_pack_string (out, report->notes->pdata[i]);
  weft_pack_number (out, report->rows->len);
  for (guint i = 0; i < report->rows->len; i++)
    {
      const WeftReportRow *row = weft_report_row (report, i);
      const gint64 numbers[] = { row->has_lane,     row->hex_id,   row->lane.kind,
                                 row->lane.machine, row->lane.id,  row->lane.birth,
                                 row->range.begin,  row->range.end };

      pack_text (out, row->identity);
      for (guint j = 0; j < G_N_ELEMENTS (numbers); j++)
        weft_pack_number (out, numbers[j]);
      pack_text (out, row->text);
      for (guint j = 0; j < report->n_columns; j++)
        {
          weft_pack_number (out, row->cells[j].number);
          pack_text (out, row->cells[j].text);
        }
    }
}

static void
unpack_report (WeftReport *report, WeftUnpacker *in, const WeftTrace *trace)
{
  for (guint i = 0; report->histogram != NULL && i < WEFT_HISTOGRAM_BARS; i++)
    report->histogram[i] = weft_unpack_number (in);
  report->sentence = g_strdup (unpack_text (in, report));
  for (guint left = weft_unpack_count (in); left > 0; left--)
    weft_report_note (report, "%s", weft_unpack_string (in));
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftReportRow *row = weft_report_add_row (report, NULL);

      row->identity = unpack_text (in, report);
      row->has_lane = weft_unpack_number (in) != 0;
      row->hex_id = weft_unpack_number (in) != 0;
      row->lane.kind = weft_unpack_below (in, WEFT_LANE_IRQ + 1);
      row->lane.machine = weft_unpack_below (in, trace->machines->len);
      row->lane.id = (gint64) weft_unpack_number (in);
      row->lane.birth = (gint64) weft_unpack_number (in);
      row->range.begin = weft_unpack_time (in, 0);
      row->range.end = weft_unpack_time (in, 0);
      row->text = unpack_text (in, report);
      for (guint j = 0; j < report->n_columns; j++)
        {
          row->cells[j].number = (gint64) weft_unpack_number (in);
          row->cells[j].text = unpack_text (in, report);
        }
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  for (WeftReport *report = ((Section *) producer)->report; report != NULL; report = report->worst)
    pack_report (report, out);
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  for (WeftReport *report = ((Section *) producer)->report; report != NULL; report = report->worst)
    unpack_report (report, in, trace);
}

static gboolean
use_section (WeftReport *report, WeftIndex *index, const char *key, gboolean saves)
{
  static const WeftProducerClass class = { "report", 2, .pack = pack, .unpack = unpack };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftStore) store = weft_store_new ();
  Section section = {
    { &class, (char *) key, WEFT_NEEDS_ALL_STATES, .index = index, .store = store }, report
  };
  gboolean is_loaded = !saves && weft_section_load (&section.producer, trace);

  if (saves)
    weft_section_save (&section.producer, trace);
  g_free (section.producer.cache_path);
  return is_loaded && !section.producer.is_damaged;
}

gboolean
weft_report_load (WeftReport *self, WeftIndex *index, const char *key)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (index != NULL, FALSE);

  if (use_section (self, index, key, FALSE))
    return TRUE;
  if (self->histogram != NULL)
    memset (self->histogram, 0, WEFT_HISTOGRAM_BARS * sizeof *self->histogram);
  for (; self != NULL; self = self->worst)
    {
      weft_report_empty (self);
      g_ptr_array_set_size (self->notes, 0);
      g_clear_pointer (&self->sentence, g_free);
    }
  return FALSE;
}

void
weft_report_save (WeftReport *self, WeftIndex *index, const char *key)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (index != NULL);

  use_section (self, index, key, TRUE);
}
