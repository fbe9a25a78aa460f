#pragma once

#include "ui/window/weft-request.h"

#define WEFT_TYPE_APPLICATION (weft_application_get_type ())
G_DECLARE_FINAL_TYPE (WeftApplication, weft_application, WEFT, APPLICATION, AdwApplication)

/* Takes `request`, which the first window opens if it has a path. */
WeftApplication *weft_application_new (WeftRequest *request);
