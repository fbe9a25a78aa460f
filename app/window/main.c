#include <glib/gi18n.h>

#include "config.h"
#include "core/base/weft-error.h"
#include "core/base/weft-locale.h"
#include "core/base/weft-text.h"
#include "weft-application.h"
#include "weft-save-image.h"

#define EXIT_USAGE 2

typedef struct
{
  WeftRequest *request;
  char *image;
  gboolean wants_version;
} Arguments;

static gboolean
add_offsets (WeftRequest *request, GStrv texts, GError **error)
{
  for (guint i = 0; texts && texts[i]; i++)
    {
      WeftOffset offset;

      if (!weft_offset_parse (texts[i], &offset, error))
        return FALSE;
      weft_request_set_offset (request, offset.trace, offset.map);
    }
  return TRUE;
}

static gboolean
parse_arguments (Arguments *arguments, int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[TRACE…]"));
  WeftRequest *request = arguments->request;
  g_auto (GStrv) paths = NULL;
  g_auto (GStrv) offsets = NULL;
  gboolean demo = FALSE;
  /* As file names, values pass through whatever the locale's encoding is. */
  const GOptionEntry entries[] = {
    { "from", 0, 0, G_OPTION_ARG_FILENAME, &request->from, N_ ("Show the trace from this time on"),
      N_ ("TIME") },
    { "to", 0, 0, G_OPTION_ARG_FILENAME, &request->to, N_ ("Show the trace up to this time"),
      N_ ("TIME") },
    { "filter", 0, 0, G_OPTION_ARG_FILENAME, &request->filter, N_ ("Start with this filter"),
      N_ ("EXPRESSION") },
    { "rules", 0, 0, G_OPTION_ARG_FILENAME, &request->rules,
      N_ ("State rules and spans, instead of info/states.rules"), N_ ("FILE") },
    { "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->symbols,
      N_ ("Name functions from a program, a listing from nm, kallsyms, or a folder of these"),
      N_ ("PATH") },
    { "offset", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &offsets, N_ ("Shift one trace in time"),
      N_ ("TRACE=DURATION") },
    { "follow", 0, 0, G_OPTION_ARG_NONE, &request->follow,
      N_ ("Go on reading as the trace grows") },
    { "metadata", 0, 0, G_OPTION_ARG_FILENAME, &request->metadata,
      N_ ("Read TRACE as a stream: a pipe, a device, or - for standard input"), N_ ("FILE") },
    { "demo", 0, 0, G_OPTION_ARG_NONE, &demo, N_ ("Open the demo trace") },
    { "save-image", 0, 0, G_OPTION_ARG_FILENAME, &arguments->image,
      N_ ("Draw the timeline to a PNG, SVG or PDF file, and exit"), N_ ("FILE") },
    { "version", 0, 0, G_OPTION_ARG_NONE, &arguments->wants_version,
      N_ ("Print the version, and exit") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_set_summary (
      context, _ ("Explore traces from ftrace, perf, LTTng and other CTF tracers. A "
                  "TRACE is a trace’s file or folder, a folder above traces, or "
                  "an archive."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, &argc, &argv, error)
      || !add_offsets (request, offsets, error))
    return FALSE;
  if (demo)
    weft_request_add_demo (request);
  for (guint i = 0; paths && paths[i]; i++)
    {
      g_autofree char *local = g_filename_from_uri (paths[i], NULL, NULL);

      weft_request_add_path (request, local ?: paths[i]);
    }
  if (arguments->image && (request->follow || weft_request_is_stream (request)))
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("--save-image needs a trace that is complete"));
      return FALSE;
    }
  if ((request->follow || request->metadata) && request->paths->len == 0)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("--follow and --metadata need a TRACE to read"));
      return FALSE;
    }
  if (arguments->image && request->paths->len == 0)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("--save-image needs a trace, or --demo"));
      return FALSE;
    }
  return TRUE;
}

static int
fail (const char *message, int status)
{
  g_autofree char *safe = weft_text_safe (message, -1);

  fprintf (stderr, "weft: %s\n", safe);
  return status;
}

static int
run_window (WeftRequest *request)
{
  g_autoptr (WeftApplication) application = weft_application_new (request);

  if (!gtk_init_check ())
    return fail (_ ("There is no display to open a window on; weft-cli and --save-image need none"),
                 EXIT_FAILURE);
  return g_application_run (G_APPLICATION (application), 0, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (WeftRequest) request = weft_request_new ();
  g_autoptr (GError) error = NULL;
  Arguments arguments = { request };

  weft_locale_init ();
  g_set_application_name ("Weft");

  if (!parse_arguments (&arguments, argc, argv, &error))
    return fail (error->message, EXIT_USAGE);
  if (arguments.wants_version)
    return printf ("weft %s\n", WEFT_VERSION) < 0;
  if (!arguments.image)
    return run_window (g_steal_pointer (&request));
  weft_save_image (request, arguments.image, &error);
  g_free (arguments.image);
  return error ? fail (error->message, g_error_matches (error, WEFT_ERROR, WEFT_ERROR_USAGE)
                                           ? EXIT_USAGE
                                           : EXIT_FAILURE)
               : EXIT_SUCCESS;
}
