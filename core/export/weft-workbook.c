#include "core/export/weft-workbook.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/base/weft-error.h"
#include "core/base/weft-text.h"

#define MAX_EXACT G_GINT64_CONSTANT (999999999999999)
#define MAX_SHEET_ROWS 1048576
/* Beyond 4 GiB a part needs Zip64, which LibreOffice 7.4 does not read. */
#define MAX_SHEET_BYTES G_MAXINT32

#define PROLOG "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN SCHEMAS "spreadsheetml/2006/main"
#define RELATIONS SCHEMAS "officeDocument/2006/relationships"
#define MEDIA_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml."
#define BEGIN_RELATIONS PROLOG "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\">"

/* The cells' `s`: 1 shows every digit of an integer, and 2 nine decimals. */
static const char styles[] =
    PROLOG "<styleSheet xmlns=\"" MAIN "\">"
           "<numFmts><numFmt numFmtId=\"164\" formatCode=\"0.000000000\"/></numFmts>"
           "<fonts><font/></fonts><fills><fill/></fills><borders><border/></borders>"
           "<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/>"
           "<xf numFmtId=\"1\" applyNumberFormat=\"1\"/>"
           "<xf numFmtId=\"164\" applyNumberFormat=\"1\"/></cellXfs></styleSheet>";

static const char sheet_start[] =
    PROLOG "<worksheet xmlns=\"" MAIN "\"><sheetViews><sheetView workbookViewId=\"0\">"
           "<pane ySplit=\"1\" topLeftCell=\"A2\" state=\"frozen\"/></sheetView></sheetViews>"
           "<sheetFormatPr defaultColWidth=\"21\" defaultRowHeight=\"15\"/><sheetData>";

struct _WeftWorkbook
{
  WeftOutput *output;
  struct archive *zip;
  char *headings;
  guint n_sheets;
  guint n_rows; /* in the latest sheet */
  gsize n_bytes;
  gboolean failed;
};

void
weft_sheet_append_text (GString *row, const char *text, gssize length)
{
  g_autofree char *valid = weft_text_valid (text, length);

  weft_text_puts (row, "<c t=\"inlineStr\"><is><t xml:space=\"preserve\">");
  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (c == '<' || c == '>' || c == '&' || c == '\r')
        g_string_append_printf (row, "&#%u;", c);
      /* What XML cannot hold has an escape, and so has what looks like one. */
      else if ((c < ' ' && c != '\n' && c != '\t') || c == 0xfffe || c == 0xffff
               || (c == '_' && p[1] == 'x' && strspn (p + 2, "0123456789abcdefABCDEF") == 4
                   && p[6] == '_'))
        g_string_append_printf (row, "_x%04X_", c);
      else
        weft_text_put (row, p, g_utf8_next_char (p) - p);
    }
  weft_text_puts (row, "</t></is></c>");
}

void
weft_sheet_take_text (GString *row, gsize start)
{
  g_autofree char *text = g_strdup (row->str + start);

  weft_sheet_append_text (g_string_truncate (row, start), text, -1);
}

void
weft_sheet_append_integer (GString *row, __int128 value)
{
  gboolean is_exact = value >= -MAX_EXACT && value <= MAX_EXACT;

  weft_text_puts (row, is_exact ? "<c s=\"1\"><v>" : "<c t=\"inlineStr\"><is><t>");
  weft_text_puts (row, value < 0 ? "-" : "");
  weft_text_append_unsigned (row, (guint64) (value < 0 ? -value : value));
  weft_text_puts (row, is_exact ? "</v></c>" : "</t></is></c>");
}

void
weft_sheet_append_real (GString *row, double value)
{
  weft_text_puts (row, isfinite (value) ? "<c><v>" : "<c t=\"inlineStr\"><is><t>");
  weft_text_append_real (row, value);
  weft_text_puts (row, isfinite (value) ? "</v></c>" : "</t></is></c>");
}

void
weft_sheet_append_seconds (GString *row, gint64 ns)
{
  weft_text_puts (row, "<c s=\"2\"><v>");
  weft_text_append_seconds (row, ns);
  weft_text_puts (row, "</v></c>");
}

static la_ssize_t
write_out (struct archive *zip, void *data, const void *bytes, size_t length)
{
  WeftWorkbook *self = data;

  return !self->failed && weft_output_write (self->output, bytes, length) ? (la_ssize_t) length
                                                                          : -1;
}

static void
put (WeftWorkbook *self, const char *text, gssize length)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;

  self->failed = self->failed || archive_write_data (self->zip, text, size) < 0;
  self->n_bytes += size;
}

static void
begin_part (WeftWorkbook *self, const char *path, const char *text)
{
  struct archive_entry *entry = archive_entry_new ();

  archive_entry_set_pathname (entry, path);
  archive_entry_set_mode (entry, AE_IFREG | 0644);
  self->failed = self->failed || archive_write_header (self->zip, entry) != ARCHIVE_OK;
  archive_entry_free (entry);
  put (self, text, -1);
}

static void
begin_sheet (WeftWorkbook *self)
{
  g_autofree char *path = g_strdup_printf ("xl/sheet%u.xml", ++self->n_sheets);

  self->n_rows = self->n_bytes = 0;
  begin_part (self, path, sheet_start);
  weft_workbook_add_row (self, self->headings, strlen (self->headings));
}

static void
end_sheet (WeftWorkbook *self)
{
  put (self, "</sheetData></worksheet>", -1);
}

WeftWorkbook *
weft_workbook_new (WeftOutput *output, const char *headings)
{
  WeftWorkbook *self = g_new (WeftWorkbook, 1);

  *self = (WeftWorkbook){ output, archive_write_new (), g_strdup (headings) };
  self->failed =
      archive_write_set_format_zip (self->zip) != ARCHIVE_OK
      || archive_write_set_options (self->zip, "!zip64,compression-level=3") != ARCHIVE_OK
      || archive_write_set_bytes_in_last_block (self->zip, 1) != ARCHIVE_OK
      || archive_write_open (self->zip, self, NULL, write_out, NULL) != ARCHIVE_OK;
  begin_part (self, "_rels/.rels",
              BEGIN_RELATIONS "<Relationship Id=\"book\" Type=\"" RELATIONS "/officeDocument\" "
                              "Target=\"xl/workbook.xml\"/></Relationships>");
  begin_part (self, "xl/styles.xml", styles);
  begin_sheet (self);
  return self;
}

void
weft_workbook_free (WeftWorkbook *self)
{
  /* Freeing an archive would write its end. */
  self->failed = TRUE;
  archive_write_free (self->zip);
  g_free (self->headings);
  g_free (self);
}

gboolean
weft_workbook_add_row (WeftWorkbook *self, const char *row, gsize length)
{
  if (self->n_rows == MAX_SHEET_ROWS || self->n_bytes > MAX_SHEET_BYTES)
    {
      end_sheet (self);
      begin_sheet (self);
    }
  self->n_rows++;
  put (self, "<row>", -1);
  put (self, row, (gssize) length);
  put (self, "</row>", -1);
  return !self->failed;
}

/* A part that lists the sheets. In `entry`, each # stands for a sheet's number. */
static void
add_list (WeftWorkbook *self,
          const char *path,
          const char *start,
          const char *entry,
          const char *end)
{
  begin_part (self, path, start);
  for (guint i = 1; i <= self->n_sheets; i++)
    {
      g_autoptr (GString) text = g_string_new (entry);
      g_autofree char *number = g_strdup_printf ("%u", i);

      g_string_replace (text, "#", number, 0);
      put (self, text->str, -1);
    }
  put (self, end, -1);
}

gboolean
weft_workbook_finish (WeftWorkbook *self, GError **error)
{
  end_sheet (self);
  add_list (self, "xl/workbook.xml",
            PROLOG "<workbook xmlns=\"" MAIN "\" xmlns:r=\"" RELATIONS "\">"
                   "<bookViews><workbookView/></bookViews><sheets>",
            "<sheet name=\"Sheet#\" sheetId=\"#\" r:id=\"sheet#\"/>", "</sheets></workbook>");
  add_list (self, "xl/_rels/workbook.xml.rels",
            BEGIN_RELATIONS "<Relationship Id=\"styles\" Type=\"" RELATIONS "/styles\" "
                            "Target=\"styles.xml\"/>",
            "<Relationship Id=\"sheet#\" Type=\"" RELATIONS "/worksheet\" Target=\"sheet#.xml\"/>",
            "</Relationships>");
  add_list (self, "[Content_Types].xml",
            PROLOG
            "<Types xmlns=\"" SCHEMAS "package/2006/content-types\"><Default Extension=\"rels\" "
            "ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
            "<Override PartName=\"/xl/workbook.xml\" ContentType=\"" MEDIA_TYPE "sheet.main+xml\"/>"
            "<Override PartName=\"/xl/styles.xml\" ContentType=\"" MEDIA_TYPE "styles+xml\"/>",
            "<Override PartName=\"/xl/sheet#.xml\" ContentType=\"" MEDIA_TYPE "worksheet+xml\"/>",
            "</Types>");
  self->failed = self->failed || archive_write_close (self->zip) != ARCHIVE_OK;
  if (!weft_output_flush (self->output, error))
    return FALSE;
  if (self->failed)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot write the spreadsheet: %s"),
                 archive_error_string (self->zip));
  return !self->failed;
}
