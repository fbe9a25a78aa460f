#include "ui/panels/weft-plot-menu.h"

#include <glib/gi18n.h>

#include "core/analysis/tracks/weft-counter.h"
#include "core/base/weft-text.h"
#include "ui/widgets/weft-menu.h"

#define MAX_KEYS 16
#define MAX_KEY_BYTES 48

static const struct
{
  const char *name;
  const char *label;
} functions[] = {
  { NULL, N_ ("Value") },
  { "sum", N_ ("Running Sum") },
  { "rate", N_ ("Sum per Second") },
  { "slope", N_ ("Growth per Second") },
};

static void
append_item (GMenu *menu, const char *label, const char *event_name, const char *expression)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target (item, "analysis.plot-counter", "(ss)", event_name, expression);
  g_menu_append_item (menu, item);
}

/* `key` may be NULL. */
static void
append_functions (GMenu *menu, const char *event_name, const char *path, const char *key)
{
  for (guint i = key == NULL; i < G_N_ELEMENTS (functions); i++)
    {
      g_autofree char *expression = weft_counter_spell (functions[i].name, path, key);

      append_item (menu, gettext (functions[i].label), event_name, expression);
    }
}

static void
append_key (GMenu *menu, const char *event_name, const char *path, const char *key)
{
  g_autofree char *line = weft_text_line (key, -1);
  g_autoptr (GString) label = g_string_new (NULL);

  /* Translators: a counter is split by a field, as in "By port". */
  g_string_printf (label, _ ("By %s"), line);
  g_string_replace (label, "_", "__", 0);
  append_functions (weft_menu_append_group (menu, label->str), event_name, path, key);
}

void
weft_plot_menu_append (GMenu *menu, const WeftDetails *details, const WeftDetail *field)
{
  g_return_if_fail (details != NULL && field != NULL);

  static const char *const built_in[] = { "cpu", "tid", "comm" };
  const char *event_name = details->event_name;
  GMenu *keys;

  append_item (menu, _ ("Plot as Counter"), event_name, field->path);
  append_functions (weft_menu_append_group (menu, _ ("Plot Its")), event_name, field->path, NULL);
  keys = weft_menu_append_group (menu, _ ("Plot Split"));
  for (guint i = 0; i < G_N_ELEMENTS (built_in); i++)
    append_key (keys, event_name, field->path, built_in[i]);
  for (guint group = WEFT_DETAILS_PAYLOAD; group < WEFT_N_DETAIL_GROUPS; group++)
    for (guint i = 0; i < details->groups[group]->len; i++)
      {
        const WeftDetail *other = details->groups[group]->pdata[i];

        if (other != field && other->depth == 0 && other->path != NULL && other->clause != NULL
            && strlen (other->path) <= MAX_KEY_BYTES
            && g_menu_model_get_n_items (G_MENU_MODEL (keys)) < MAX_KEYS)
          append_key (keys, event_name, field->path, other->path);
      }
}
