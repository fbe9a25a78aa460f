#include "ui/timeline/weft-text-cache.h"

#include "core/base/weft-text.h"
#include "core/symbols/weft-short-name.h"

#define MAX_LAYOUTS 2000
#define MAX_TEXT_BYTES 400
#define DEFAULT_PIXELS 12
#define MAX_PIXELS 16 /* what a lane has room for */
#define MIN_SHORTENED_BYTES 2

struct _WeftTypeCase
{
  PangoContext *context;
  PangoFontDescription *fonts[2]; /* plain and bold */
  GHashTable *layouts[2];
  int ellipsis_width;
};

static PangoLayout *
lay_out (WeftTextCache *self, const char *text, gboolean bold)
{
  PangoLayout *layout = g_hash_table_lookup (self->layouts[bold], text);
  g_autofree char *line = NULL;

  if (layout)
    return layout;
  if (g_hash_table_size (self->layouts[bold]) >= MAX_LAYOUTS)
    g_hash_table_remove_all (self->layouts[bold]);
  line = weft_text_line (text, (gssize) strnlen (text, MAX_TEXT_BYTES));
  layout = pango_layout_new (self->context);
  pango_layout_set_font_description (layout, self->fonts[bold]);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_text (layout, line, -1);
  g_hash_table_insert (self->layouts[bold], g_strdup (text), layout);
  return layout;
}

static int
width_of (PangoLayout *layout)
{
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width;
}

WeftTextCache *
weft_text_cache_new (const PangoFontDescription *font)
{
  WeftTextCache *self = g_new0 (WeftTextCache, 1);
  cairo_font_options_t *options = cairo_font_options_create ();
  double size = DEFAULT_PIXELS * PANGO_SCALE;

  if (font && pango_font_description_get_size_is_absolute (font))
    size = CLAMP (pango_font_description_get_size (font) * 0.84, size, MAX_PIXELS * PANGO_SCALE);
  self->context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_SLIGHT);
  pango_cairo_context_set_font_options (self->context, options);
  cairo_font_options_destroy (options);

  for (int bold = 0; bold < 2; bold++)
    {
      self->fonts[bold] = font ? pango_font_description_copy (font)
                               : pango_font_description_from_string ("Cantarell, Sans");
      pango_font_description_set_absolute_size (self->fonts[bold], size);
      pango_font_description_set_weight (self->fonts[bold],
                                         bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
      self->layouts[bold] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
    }
  self->ellipsis_width = width_of (lay_out (self, "…", TRUE));
  return self;
}

void
weft_text_cache_free (WeftTextCache *self)
{
  for (int bold = 0; bold < 2; bold++)
    {
      g_hash_table_unref (self->layouts[bold]);
      pango_font_description_free (self->fonts[bold]);
    }
  g_object_unref (self->context);
  g_free (self);
}

char *
weft_text_cache_fit_name (WeftTextCache *self, const char *name, double max_width)
{
  g_autofree char *brief = weft_short_name (name);

  return width_of (lay_out (self, brief, FALSE)) <= max_width
             ? g_steal_pointer (&brief)
             : g_strdup (weft_short_name_get_tail (brief));
}

PangoLayout *
weft_text_cache_get (WeftTextCache *self, const char *text, gboolean bold, double max_width)
{
  g_autofree char *shortened = NULL;
  PangoLayout *layout;
  int length;

  if (max_width < self->ellipsis_width)
    return NULL;
  layout = lay_out (self, text, bold);
  if (width_of (layout) <= max_width)
    return layout;
  /* Pango's own ellipsis would lay the text out anew for each width. */
  pango_layout_xy_to_index (layout, (int) (max_width - self->ellipsis_width) * PANGO_SCALE, 0,
                            &length, NULL);
  if (length < MIN_SHORTENED_BYTES)
    return NULL;
  shortened = g_strdup_printf ("%.*s…", length, pango_layout_get_text (layout));
  return lay_out (self, shortened, bold);
}
