/* The ways to plot a field, as items of a menu. */
#pragma once

#include <gio/gio.h>

#include "ui/panels/weft-details.h"

/* `field` is one of an event's `details`, whose other fields may split it. */
void weft_plot_menu_append (GMenu *menu, const WeftDetails *details, const WeftDetail *field);
