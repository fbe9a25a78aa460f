#include "ui/analysis/weft-report-cell.h"

#include <glib/gi18n.h>
#include <math.h>

#include "core/base/weft-text.h"
#include "core/symbols/weft-short-name.h"
#include "ui/session/weft-describe.h"
#include "ui/widgets/weft-palette.h"

#define MAX_CHARS_WITHOUT_TOOLTIP 20
#define MAX_TEXT_WITHOUT_TOOLTIP 7 /* text gives way where room is short */
#define BAR_HEIGHT 3

struct _WeftReportCellView
{
  AdwBin parent_instance;
  GtkInscription *text;
  double share;
  gboolean is_increase;
};

G_DEFINE_FINAL_TYPE (WeftReportCellView, weft_report_cell, ADW_TYPE_BIN)

static char *
format_number (WeftSession *session,
               const WeftReportColumn *column,
               const WeftReportRow *row,
               gint64 number)
{
  switch (column->unit)
    {
    case WEFT_UNIT_ID:
      return weft_report_id_is_hex (column, row)
                 ? g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", number)
                 : g_strdup_printf ("%" G_GINT64_FORMAT, number);
    case WEFT_UNIT_TIME:
      return weft_session_format_time (session, number);
    case WEFT_UNIT_FLAG:
      return g_strdup (number != 0 ? "⚠" : "");
    case WEFT_UNIT_DURATION:
      return number != 0 ? weft_session_format_duration (session, number) : g_strdup ("0");
    case WEFT_UNIT_SHARE:
      return g_strdup_printf ("%.1f%%", (double) number / 100);
    default:
      return weft_describe_count (number);
    }
}

char *
weft_report_cell_format_value (WeftReportCell cell)
{
  GString *text = g_string_new (NULL);

  if (cell.text != NULL)
    weft_text_append (text, cell.text, -1, WEFT_ESCAPE_LINE);
  else if (cell.form == WEFT_CELL_REAL)
    weft_text_append_real (text, cell.real);
  else if (cell.form == WEFT_CELL_UNSIGNED || cell.form == WEFT_CELL_HEX)
    weft_text_append_in_base (text, cell.number, cell.form == WEFT_CELL_HEX ? 16 : 10);
  else if (cell.form == WEFT_CELL_SIGNED || cell.number != WEFT_NO_NUMBER)
    weft_text_append_signed (text, cell.number);
  return g_string_free (text, FALSE);
}

static char *
format_cell (WeftSession *session,
             const WeftReportColumn *column,
             const WeftReportRow *row,
             WeftReportCell cell)
{
  g_autofree char *size = NULL;

  if (column->unit == WEFT_UNIT_TEXT)
    return weft_text_line (cell.text != NULL ? cell.text : "", -1);
  if (column->unit == WEFT_UNIT_VALUE || cell.text != NULL || cell.form > WEFT_CELL_SIGNED)
    return weft_report_cell_format_value (cell);
  if (cell.number == WEFT_NO_NUMBER)
    return g_strdup ("");
  if (!(column->flags & WEFT_MEASURE_CHANGE) || cell.number == 0)
    return format_number (session, column, row, cell.number);
  size = format_number (session, column, row, ABS (cell.number));
  return g_strconcat (cell.number > 0 ? "+" : "−", size, NULL);
}

/* The two cells before a change are the value and its baseline. */
static char *
describe_change (WeftSession *session,
                 const WeftReportColumn *column,
                 const WeftReportRow *row,
                 guint index)
{
  g_autofree char *now = format_number (session, column, row, row->cells[index - 2].number);
  g_autofree char *before = format_number (session, column, row, row->cells[index - 1].number);

  return g_strconcat (before, " → ", now, NULL);
}

void
weft_report_cell_set (WeftReportCellView *self,
                      WeftSession *session,
                      const WeftReportColumn *column,
                      const WeftReportRow *row,
                      guint index,
                      gint64 scale)
{
  WeftReportCell cell = row->cells[index];
  g_autofree char *text = format_cell (session, column, row, cell);
  gboolean is_name = column->unit == WEFT_UNIT_TEXT && weft_short_name_suits_column (column->key);
  g_autofree char *brief = is_name ? weft_short_name (text) : g_strdup (text);
  g_autofree char *change = (column->flags & WEFT_MEASURE_CHANGE) && cell.number != WEFT_NO_NUMBER
                                ? describe_change (session, column, row, index)
                                : NULL;
  gboolean is_long =
      strlen (text) > (cell.text != NULL ? MAX_TEXT_WITHOUT_TOOLTIP : MAX_CHARS_WITHOUT_TOOLTIP);
  gboolean has_bar = scale > 0 && cell.number != WEFT_NO_NUMBER && cell.form <= WEFT_CELL_SIGNED;

  self->share = has_bar ? fabs ((double) cell.number) / (double) scale : 0;
  self->is_increase = has_bar && (column->flags & WEFT_MEASURE_CHANGE) && cell.number > 0;
  gtk_inscription_set_text (self->text, brief);
  gtk_inscription_set_text_overflow (self->text,
                                     is_name && weft_short_name_get_tail (brief) != brief
                                         ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START
                                         : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->text), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                  -1);
  gtk_inscription_set_xalign (self->text,
                              column->unit == WEFT_UNIT_TEXT || cell.text != NULL ? 0 : 1);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), is_long ? text : change);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The bar lies below the digits. */
static void
weft_report_cell_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WeftReportCellView *self = WEFT_REPORT_CELL (widget);
  const WeftPalette *palette = weft_palette_get_current ();
  GdkRGBA color = weft_color_fade (self->is_increase ? palette->loss : palette->accent, 0.55);
  float width = (float) gtk_widget_get_width (widget),
        length = roundf ((width - 8) * (float) self->share);

  gtk_snapshot_append_color (
      snapshot, &color,
      &GRAPHENE_RECT_INIT (width - 2 - length,
                           (float) gtk_widget_get_height (widget) - BAR_HEIGHT + 1, length,
                           BAR_HEIGHT));
  GTK_WIDGET_CLASS (weft_report_cell_parent_class)->snapshot (widget, snapshot);
}

static void
weft_report_cell_class_init (WeftReportCellViewClass *klass)
{
  GTK_WIDGET_CLASS (klass)->snapshot = weft_report_cell_snapshot;
}

static void
weft_report_cell_init (WeftReportCellView *self)
{
  self->text = g_object_new (GTK_TYPE_INSCRIPTION, "text-overflow",
                             GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "wrap-mode", PANGO_WRAP_CHAR,
                             "margin-start", 2, "margin-end", 2, "margin-bottom", 1, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->text), "numeric");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->text));
}

GtkWidget *
weft_report_cell_new (void)
{
  return g_object_new (WEFT_TYPE_REPORT_CELL, NULL);
}
