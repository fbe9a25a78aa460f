#include "ui/widgets/weft-file-chooser.h"

typedef struct
{
  GtkWidget *owner; /* weak */
  WeftPathFunc func;
} Asker;

static void
on_response (GtkFileChooser *chooser, int response, Asker *asker)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  if (file != NULL && g_file_peek_path (file) != NULL && asker->owner != NULL)
    asker->func (asker->owner, g_file_peek_path (file));
  g_clear_weak_pointer (&asker->owner);
  g_free (asker);
  g_object_unref (chooser);
}

static void
ask (gpointer owner,
     const char *title,
     GtkFileChooserAction action,
     const char *folder,
     const char *name,
     WeftPathFunc func)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
      title, GTK_WINDOW (gtk_widget_get_root (owner)), action, NULL, NULL);
  g_autoptr (GFile) start = folder != NULL ? g_file_new_for_path (folder) : NULL;
  Asker *asker = g_new0 (Asker, 1);

  g_set_weak_pointer (&asker->owner, owner);
  asker->func = func;
  if (start != NULL)
    gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (chooser), start, NULL);
  if (name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), name);
  g_signal_connect (chooser, "response", G_CALLBACK (on_response), asker);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
weft_choose_save_path (gpointer owner,
                       const char *title,
                       const char *folder,
                       const char *name,
                       WeftPathFunc func)
{
  ask (owner, title, GTK_FILE_CHOOSER_ACTION_SAVE, folder, name, func);
}

void
weft_choose_open_path (gpointer owner, const char *title, gboolean is_folder, WeftPathFunc func)
{
  ask (owner, title,
       is_folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL,
       func);
}
