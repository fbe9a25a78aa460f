#include "ui/timeline/weft-timeline-image.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib/gi18n.h>

#include "core/base/weft-error.h"
#include "core/base/weft-output.h"
#include "ui/session/weft-job.h"

/* Sharp in print and on any screen. */
#define PNG_SCALE 2

typedef enum
{
  FORMAT_PNG,
  FORMAT_SVG,
  FORMAT_PDF,
  N_FORMATS
} Format;

typedef struct
{
  char *path;
  Format format;
  cairo_surface_t *surface;
  GByteArray *bytes;
} Image;

static Format
format_of (const char *path)
{
  static const char *const extensions[N_FORMATS] = { ".png", ".svg", ".pdf" };
  const char *extension = strrchr (path, '.');
  Format format = 0;

  while (format < N_FORMATS && g_ascii_strcasecmp (extension ?: "", extensions[format]) != 0)
    format++;
  return format;
}

gboolean
weft_timeline_image_check_path (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (format_of (path) != N_FORMATS)
    return TRUE;
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
               _ ("%s: the name of an image must end in .png, .svg or .pdf"), name);
  return FALSE;
}

static cairo_status_t
collect (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static Image *
image_draw (WeftScene *scene, const WeftPalette *palette, WeftSceneLayout layout, const char *path)
{
  Image *image = g_new (Image, 1);
  int scale = 1, height;
  cairo_t *cr;

  layout.has_legend = TRUE;
  layout.has_focus_ring = FALSE;
  height = weft_scene_measure (scene, &layout);
  *image = (Image){ g_strdup (path), format_of (path), NULL, g_byte_array_new () };
  if (image->format == FORMAT_PNG)
    {
      scale = PNG_SCALE;
      image->surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, (int) layout.width * scale,
                                                   height * scale);
      cairo_surface_set_device_scale (image->surface, scale, scale);
    }
  else if (image->format == FORMAT_SVG)
    image->surface =
        cairo_svg_surface_create_for_stream (collect, image->bytes, layout.width, height);
  else
    image->surface =
        cairo_pdf_surface_create_for_stream (collect, image->bytes, layout.width, height);

  cr = cairo_create (image->surface);
  weft_scene_draw (scene, cr, scale, palette, &layout);
  cairo_destroy (cr);
  return image;
}

static gboolean
image_write (Image *image, GError **error)
{
  g_autoptr (WeftOutput) output = NULL;
  cairo_status_t status = CAIRO_STATUS_SUCCESS;

  if (image->format == FORMAT_PNG)
    status = cairo_surface_write_to_png_stream (image->surface, collect, image->bytes);
  cairo_surface_finish (image->surface);
  status = status ?: cairo_surface_status (image->surface);
  if (status != CAIRO_STATUS_SUCCESS)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, "%s: %s", image->path,
                   cairo_status_to_string (status));
      return FALSE;
    }
  if (!(output = weft_output_open (image->path, error)))
    return FALSE;
  weft_output_write (output, image->bytes->data, image->bytes->len);
  return weft_output_finish (output, error);
}

static void
image_free (Image *image)
{
  cairo_surface_destroy (image->surface);
  g_byte_array_unref (image->bytes);
  g_free (image->path);
  g_free (image);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Image, image_free)

gboolean
weft_timeline_image_save (WeftScene *scene,
                          const WeftPalette *palette,
                          WeftSceneLayout layout,
                          const char *path,
                          GError **error)
{
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (Image) image = weft_timeline_image_check_path (path, error)
                                ? image_draw (scene, palette, layout, path)
                                : NULL;

  return image && image_write (image, error);
}

static void
write_in_thread (GTask *task, gpointer session, gpointer image, GCancellable *cancellable)
{
  GError *error = NULL;

  if (image_write (image, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_written (GObject *unused, GAsyncResult *result, gpointer data)
{
  g_autoptr (WeftSession) session = data;
  const Image *image = g_task_get_task_data (G_TASK (result));
  g_autofree char *name = g_filename_display_basename (image->path);
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    weft_session_say (session, _ ("Saved the timeline as “%s”"), name);
  else
    weft_session_say (session, "%s", error->message);
}

void
weft_timeline_image_save_async (WeftSession *session,
                                WeftScene *scene,
                                const WeftPalette *palette,
                                WeftSceneLayout layout,
                                const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GTask) task = NULL;

  if (!weft_timeline_image_check_path (path, &error))
    {
      weft_session_say (session, "%s", error->message);
      return;
    }
  task = g_task_new (NULL, NULL, on_written, g_object_ref (session));
  g_task_set_task_data (task, image_draw (scene, palette, layout, path),
                        (GDestroyNotify) image_free);
  weft_task_run_to_end (task, write_in_thread);
}
