#include "weft-application.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

#include "config.h"
#include "core/base/weft-build-folder.h"
#include "ui/window/weft-window.h"

struct _WeftApplication
{
  AdwApplication parent_instance;

  WeftRequest *request;
  GSettings *settings;
};

G_DEFINE_FINAL_TYPE (WeftApplication, weft_application, ADW_TYPE_APPLICATION)

static void
on_new_window (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_window_present (GTK_WINDOW (weft_window_new (self)));
}

/* Each window saves its state as it closes, and the application ends with the last. */
static void
close_windows (GtkApplication *self, gboolean may_ask)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (self));

  for (GList *link = g_list_last (windows); link; link = link->prev)
    {
      if (!g_list_find (gtk_application_get_windows (self), link->data))
        continue;
      if (!may_ask && WEFT_IS_WINDOW (link->data))
        weft_window_close_now (link->data);
      else
        gtk_window_close (link->data);
    }
}

static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  close_windows (self, TRUE);
}

static gboolean
on_signal (gpointer self)
{
  close_windows (self, FALSE);
  return G_SOURCE_REMOVE;
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_show_about_window (gtk_application_get_active_window (self), "application-name", "Weft",
                         "application-icon", WEFT_APP_ID, "version", WEFT_VERSION, "comments",
                         _ ("Find out why a thread was late, in CTF and LTTng traces of any size."),
                         "license-type", GTK_LICENSE_MIT_X11, NULL);
}

static void
on_color_scheme (GSimpleAction *action, GVariant *value, gpointer data)
{
  WeftApplication *self = data;
  const char *name = g_variant_get_string (value, NULL);
  AdwColorScheme scheme = g_str_equal (name, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                          : g_str_equal (name, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                        : ADW_COLOR_SCHEME_DEFAULT;

  g_simple_action_set_state (action, value);
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), scheme);
  if (self->settings)
    g_settings_set_value (self->settings, "color-scheme", value);
}

/* NULL if the schema is neither installed nor in the build folder. */
static GSettings *
find_settings (void)
{
  g_autofree char *folder = weft_build_folder_find ("data/settings");
  g_autoptr (GSettingsSchemaSource) built =
      folder ? g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL) : NULL;
  GSettingsSchemaSource *source = built ?: g_settings_schema_source_get_default ();
  g_autoptr (GSettingsSchema) schema =
      source ? g_settings_schema_source_lookup (source, WEFT_APP_ID, TRUE) : NULL;

  return schema ? g_settings_new_full (schema, NULL, NULL) : NULL;
}

static void
weft_application_startup (GApplication *application)
{
  static const GActionEntry entries[] = {
    { "new-window", on_new_window },
    { "quit", on_quit },
    { "about", on_about },
    { "color-scheme", NULL, "s", "'system'", on_color_scheme },
  };
  WeftApplication *self = WEFT_APPLICATION (application);
  GSettings *settings = find_settings ();

  G_APPLICATION_CLASS (weft_application_parent_class)->startup (application);
  gtk_window_set_default_icon_name (WEFT_APP_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  gtk_application_set_accels_for_action (GTK_APPLICATION (self), "app.new-window",
                                         (const char *[]){ "<Control>n", NULL });
  gtk_application_set_accels_for_action (GTK_APPLICATION (self), "app.quit",
                                         (const char *[]){ "<Control>q", NULL });
  g_unix_signal_add (SIGINT, on_signal, self);
  g_unix_signal_add (SIGTERM, on_signal, self);

  if (settings)
    {
      g_autoptr (GVariant) scheme = g_settings_get_value (settings, "color-scheme");

      g_action_group_change_action_state (G_ACTION_GROUP (self), "color-scheme", scheme);
    }
  self->settings = settings;
}

static void
weft_application_activate (GApplication *application)
{
  WeftApplication *self = WEFT_APPLICATION (application);
  WeftWindow *window = weft_window_new (GTK_APPLICATION (self));

  if (self->request && self->request->paths->len > 0)
    weft_window_open (window, g_steal_pointer (&self->request));
  gtk_window_present (GTK_WINDOW (window));
}

static void
weft_application_finalize (GObject *object)
{
  WeftApplication *self = WEFT_APPLICATION (object);

  g_clear_pointer (&self->request, weft_request_free);
  g_clear_object (&self->settings);
  G_OBJECT_CLASS (weft_application_parent_class)->finalize (object);
}

static void
weft_application_class_init (WeftApplicationClass *class)
{
  G_OBJECT_CLASS (class)->finalize = weft_application_finalize;
  G_APPLICATION_CLASS (class)->startup = weft_application_startup;
  G_APPLICATION_CLASS (class)->activate = weft_application_activate;
}

static void
weft_application_init (WeftApplication *self)
{
}

WeftApplication *
weft_application_new (WeftRequest *request)
{
  /* Each command is a process of its own, with its own standard input, memory and exit. */
  WeftApplication *self = g_object_new (WEFT_TYPE_APPLICATION, "application-id", WEFT_APP_ID,
                                        "flags", G_APPLICATION_NON_UNIQUE, NULL);

  self->request = request;
  return self;
}
