#include "ui/analysis/weft-report-export.h"

#include <glib/gi18n.h>

#include "core/analysis/profile/weft-profile-reports.h"
#include "core/base/weft-extension.h"
#include "core/export/weft-report-writer.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-file-chooser.h"

typedef struct
{
  WeftSession *session;
  WeftReport *report;
  WeftTimeBase base;
  char *path;
  gboolean is_folded;
} Export;

static void
free_export (gpointer data)
{
  Export *export = data;

  g_clear_object (&export->session);
  weft_report_unref (export->report);
  g_free (export->path);
  g_free (export);
}

static gboolean
write_report (const Export *export, GError **error)
{
  WeftTableFormat format = weft_table_format_for_path (export->path);
  WeftTableStyle style = { format != WEFT_TABLE_TEXT ? format : WEFT_TABLE_CSV,
                           .base = export->base };
  g_autoptr (WeftOutput) output =
      format != WEFT_TABLE_TEXT || weft_extension_check (export->path, error)
          ? weft_output_open (export->path, error)
          : NULL;
  g_auto (WeftReportWriter) writer = { output, style };

  return output != NULL && weft_report_writer_finish (&writer, export->report, error)
         && weft_output_finish (output, error);
}

static gboolean
write_stacks (const Export *export, GError **error)
{
  g_autoptr (WeftOutput) output = weft_output_open (export->path, error);

  if (output != NULL)
    weft_profile_write_folded (weft_report_get_profile (export->report), G_MAXUINT64, output);
  return output != NULL && weft_output_finish (output, error);
}

static void
run_export (GTask *task, gpointer session, gpointer export, GCancellable *cancellable)
{
  GError *error = NULL;

  if ((((Export *) export)->is_folded ? write_stacks : write_report) (export, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_exported (GObject *source, GAsyncResult *result, gpointer data)
{
  Export *export = data;
  g_autofree char *name = g_filename_display_basename (export->path);
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    weft_session_say (export->session, _ ("Saved “%s”"), name);
  else
    weft_session_say (export->session, "%s", error->message);
  free_export (export);
}

static void
on_path_chosen (gpointer view, const char *path)
{
  Export *export = g_object_steal_data (view, "weft-report-export");
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_exported, export);

  export->path = g_strdup (path);
  g_task_set_task_data (task, export, NULL);
  weft_task_run_to_end (task, run_export);
}

void
weft_report_export_stacks (GtkWidget *view, WeftSession *session, WeftReport *report)
{
  Export export = { g_object_ref (session), weft_report_ref (report), .is_folded = TRUE };

  g_object_set_data_full (G_OBJECT (view), "weft-report-export", g_memdup2 (&export, sizeof export),
                          free_export);
  weft_choose_save_path (view, _ ("Export Folded Stacks"), NULL, "profile.folded", on_path_chosen);
}

void
weft_report_export (GtkWidget *view, WeftSession *session, WeftReport *report, const char *name)
{
  Export export = { g_object_ref (session), weft_report_ref (report),
                    weft_trace_time_base (weft_session_get_trace (session)) };
  g_autofree char *file_name = g_strconcat (name, ".csv", NULL);

  g_object_set_data_full (G_OBJECT (view), "weft-report-export", g_memdup2 (&export, sizeof export),
                          free_export);
  weft_choose_save_path (view, _ ("Export Table as .csv, .xlsx or .jsonl"), NULL, file_name,
                         on_path_chosen);
}
