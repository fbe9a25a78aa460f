/* What a window shows while no trace is open. */
#pragma once

#include <adwaita.h>

#define WEFT_TYPE_WELCOME (weft_welcome_get_type ())
G_DECLARE_FINAL_TYPE (WeftWelcome, weft_welcome, WEFT, WELCOME, AdwBin)
