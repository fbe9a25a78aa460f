/* Draws the event list. */
#include "ui/events/weft-event-list-private.h"
#include "ui/session/weft-describe.h"
#include "ui/widgets/weft-palette.h"

/* No more of a cell is laid out; the Details panel has the rest. */
#define MAX_CELL_CHARACTERS 400
#define DIM_ALPHA 40000
#define SIGN_WIDTH 20

typedef struct
{
  WeftEventList *list;
  GtkSnapshot *snapshot;
  PangoLayout *layout;
  const WeftPalette *palette;
  int width;
  int left; /* of the first column */
} Painter;

PangoLayout *
weft_event_list_new_layout (WeftEventList *self)
{
  PangoLayout *layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");

  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_auto_dir (layout, FALSE);
  return layout;
}

static PangoAttrList *
new_attributes (PangoWeight weight)
{
  PangoAttrList *attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum=1"));
  pango_attr_list_insert (attributes, pango_attr_weight_new (weight));
  return attributes;
}

static void
dim (PangoAttrList *attributes, guint start, guint end)
{
  PangoAttribute *attribute = pango_attr_foreground_alpha_new (DIM_ALPHA);

  attribute->start_index = start;
  attribute->end_index = end;
  pango_attr_list_insert (attributes, attribute);
}

/* Lets the values stand out in `a=1, b="x=y"`. */
static void
dim_field_names (PangoAttrList *attributes, const char *text)
{
  gboolean quoted = FALSE;
  guint word = 0;

  for (guint i = 0; text[i] != '\0'; i++)
    {
      if (quoted && text[i] == '\\' && text[i + 1] != '\0')
        i++;
      else if (text[i] == '"')
        quoted = !quoted;
      else if (!quoted && text[i] == ' ')
        word = i + 1;
      else if (!quoted && text[i] == '=')
        dim (attributes, word, i + 1);
    }
}

static void
set_text (PangoLayout *layout, const char *text, PangoAttrList *attributes)
{
  g_autofree char *brief = weft_describe_briefly (text, MAX_CELL_CHARACTERS);

  pango_layout_set_text (layout, brief, -1);
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_width (layout, -1);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
}

void
weft_event_list_set_title (PangoLayout *layout, const WeftEventColumn *column)
{
  g_autoptr (PangoAttrList) attributes = new_attributes (PANGO_WEIGHT_BOLD);
  g_autofree char *title = weft_event_column_dup_title (column);

  pango_attr_list_insert (attributes, pango_attr_scale_new (0.92));
  dim (attributes, 0, G_MAXUINT);
  set_text (layout, title, attributes);
}

void
weft_event_list_set_cell (WeftEventList *self,
                          PangoLayout *layout,
                          const WeftEventColumn *column,
                          guint row)
{
  const WeftRowPage *page = self->window->page;
  g_autofree char *text = column->kind == WEFT_COLUMN_FIELDS
                                  && weft_event_list_find_column (self, WEFT_COLUMN_THREAD) >= 0
                              ? weft_event_column_format_beside_thread (weft_page_row (page, row))
                              : weft_event_column_format (
                                  column, page, row, weft_session_get_time_style (self->session));
  gboolean stands_out = column->kind == WEFT_COLUMN_EVENT
                        && weft_event_severity_label (weft_page_row (page, row)) != NULL;
  g_autoptr (PangoAttrList) attributes =
      new_attributes (stands_out ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);

  if (column->kind == WEFT_COLUMN_FIELDS)
    dim_field_names (attributes, text);
  else if (column->kind == WEFT_COLUMN_DELTA)
    dim (attributes, 0, G_MAXUINT);
  set_text (layout, text, attributes);
  /* These differ at their ends. */
  if (column->kind == WEFT_COLUMN_EVENT || column->kind == WEFT_COLUMN_THREAD)
    pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_MIDDLE);
}

static void
fill (const Painter *painter, GdkRGBA color, int x, int y, int width, int height)
{
  gtk_snapshot_append_color (painter->snapshot, &color, &GRAPHENE_RECT_INIT (x, y, width, height));
}

static void
paint_layout (const Painter *painter, int x, int y, int width, gboolean numeric)
{
  int height;

  if (x + width <= 0 || x >= painter->width)
    return;

  pango_layout_set_width (painter->layout,
                          MAX (width - 2 * WEFT_CELL_PADDING + 1, 1) * PANGO_SCALE);
  pango_layout_set_alignment (painter->layout, numeric ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
  pango_layout_get_pixel_size (painter->layout, NULL, &height);
  y += (painter->list->line_height - height) / 2;

  gtk_snapshot_save (painter->snapshot);
  gtk_snapshot_translate (painter->snapshot, &GRAPHENE_POINT_INIT (x + WEFT_CELL_PADDING, y));
  gtk_snapshot_append_layout (painter->snapshot, painter->layout, &painter->palette->text);
  gtk_snapshot_restore (painter->snapshot);
}

static void
paint_header (const Painter *painter)
{
  WeftEventList *self = painter->list;
  int x = painter->left;

  for (guint i = 0; i < self->columns->len; i++)
    {
      const WeftEventColumn *column = weft_event_list_column (self, i);

      if (i > 0)
        fill (painter, painter->palette->line, x, 4, 1, self->line_height - 8);
      weft_event_list_set_title (painter->layout, column);
      paint_layout (painter, x, 0, column->width, weft_event_column_is_numeric (column));
      x += column->width;
    }
  fill (painter, painter->palette->line, 0, self->line_height - 1, painter->width, 1);
}

static void
paint_icon (const Painter *painter, const char *name, GdkRGBA color, int x, int y)
{
  GtkWidget *widget = GTK_WIDGET (painter->list);
  GtkIconTheme *theme = gtk_icon_theme_get_for_display (gtk_widget_get_display (widget));
  g_autoptr (GtkIconPaintable) icon = gtk_icon_theme_lookup_icon (
      theme, name, NULL, 16, gtk_widget_get_scale_factor (widget), GTK_TEXT_DIR_LTR, 0);

  y += (painter->list->line_height - 16) / 2;
  gtk_snapshot_save (painter->snapshot);
  gtk_snapshot_translate (painter->snapshot, &GRAPHENE_POINT_INIT (x, y));
  gtk_symbolic_paintable_snapshot_symbolic (GTK_SYMBOLIC_PAINTABLE (icon), painter->snapshot, 16,
                                            16, (GdkRGBA[]){ color, color, color, color }, 4);
  gtk_snapshot_restore (painter->snapshot);
}

/* A warning or an error is tinted, and has its sign before its fields. */
static void
paint_event (const Painter *painter, const WeftLine *line, int y)
{
  WeftEventList *self = painter->list;
  const WeftRow *row = weft_page_row (self->window->page, line->rows_before);
  gboolean is_severe = weft_event_severity_label (row) != NULL;
  gboolean is_warning = row->class->log_level == WEFT_LEVEL_WARNING;
  GdkRGBA color;
  int x = painter->left;

  if (is_severe)
    {
      gtk_style_context_lookup_color (gtk_widget_get_style_context (GTK_WIDGET (self)),
                                      is_warning ? "warning_color" : "error_color", &color);
      fill (painter, weft_color_fade (color, 0.1), 0, y, painter->width, self->line_height);
    }
  for (guint i = 0; i < self->columns->len; i++)
    {
      const WeftEventColumn *column = weft_event_list_column (self, i);
      int indent = is_severe && column->kind == WEFT_COLUMN_FIELDS ? SIGN_WIDTH : 0;

      if (indent > 0)
        paint_icon (painter, is_warning ? "dialog-warning-symbolic" : "dialog-error-symbolic",
                    color, x + WEFT_CELL_PADDING, y);
      weft_event_list_set_cell (self, painter->layout, column, line->rows_before);
      paint_layout (painter, x + indent, y, column->width - indent,
                    weft_event_column_is_numeric (column));
      x += column->width;
    }
}

static void
paint_marker (const Painter *painter, const WeftLine *line, int y)
{
  WeftEventList *self = painter->list;
  gboolean is_loss = line->kind == WEFT_LINE_LOSS;
  GdkRGBA color =
      is_loss ? painter->palette->loss : weft_palette_bookmark (painter->palette, line->color);
  g_autoptr (PangoAttrList) plain = new_attributes (PANGO_WEIGHT_NORMAL);
  g_autoptr (PangoAttrList) bold = new_attributes (PANGO_WEIGHT_BOLD);
  int x = painter->left;

  fill (painter, weft_color_fade (color, 0.14), 0, y, painter->width, self->line_height);
  if (weft_event_list_find_column (self, WEFT_COLUMN_TIME) == 0)
    {
      g_autofree char *time = weft_session_format_time (self->session, line->range.begin);

      set_text (painter->layout, time, plain);
      paint_layout (painter, x, y, weft_event_list_column (self, 0)->width, TRUE);
      x += weft_event_list_column (self, 0)->width;
    }
  x = MAX (x, 0) + WEFT_CELL_PADDING;
  paint_icon (painter, is_loss ? "dialog-warning-symbolic" : "user-bookmarks-symbolic", color, x,
              y);
  set_text (painter->layout, line->text, bold);
  paint_layout (painter, x + 16, y, painter->width - x - 16, FALSE);
}

static void
paint_line (const Painter *painter, guint index, int cursor, int y)
{
  WeftEventList *self = painter->list;
  const WeftPalette *palette = painter->palette;
  const WeftLine *line = weft_lines_get (self->window->lines, index);
  gboolean focused = gtk_widget_has_focus (GTK_WIDGET (self));

  if (line->kind == WEFT_LINE_EVENT && weft_event_pager_is_match (self->pager, &line->id))
    {
      fill (painter, weft_color_fade (palette->match, 0.18), 0, y, painter->width,
            self->line_height);
      fill (painter, palette->match, 0, y, 3, self->line_height);
    }
  if ((int) index == cursor)
    fill (painter, weft_color_fade (palette->accent, focused ? 0.38 : 0.26), 0, y, painter->width,
          self->line_height);
  else if (weft_event_list_is_selected (self, index))
    fill (painter, weft_color_fade (palette->accent, 0.13), 0, y, painter->width,
          self->line_height);

  if (line->kind == WEFT_LINE_EVENT)
    paint_event (painter, line, y);
  else
    paint_marker (painter, line, y);
}

/* A chosen instant falls between two lines. */
static void
paint_instant (const Painter *painter)
{
  WeftEventList *self = painter->list;
  WeftRange range;
  WeftEventId id;
  guint index;

  if (!weft_selection_get_range (self->selection, &range))
    return;

  id = weft_event_id_at (range.begin);
  index = weft_lines_find (self->window->lines, &id);
  if (index >= self->window->top && (index > 0 || self->window->page->at_start))
    fill (painter, painter->palette->accent, 0,
          (int) (index - self->window->top + 1) * self->line_height - 1, painter->width, 2);
}

void
weft_event_list_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WeftEventList *self = WEFT_EVENT_LIST (widget);
  const WeftEventWindow *window = self->window;
  g_autoptr (PangoLayout) layout = weft_event_list_new_layout (self);
  Painter painter = { self,
                      snapshot,
                      layout,
                      weft_palette_get_current (),
                      gtk_widget_get_width (widget),
                      -(int) gtk_adjustment_get_value (self->hadjustment) };
  guint end = MIN (window->top + window->n_visible + 1, window->lines->len);
  int cursor = weft_event_list_get_cursor (self);

  paint_header (&painter);
  for (guint i = window->top; i < end; i++)
    paint_line (&painter, i, cursor, (int) (i - window->top + 1) * self->line_height);
  if (cursor < 0 && window->lines->len > 0)
    paint_instant (&painter);
}
