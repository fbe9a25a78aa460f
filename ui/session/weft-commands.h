/* What views do to the session when the user points at a value or a row. */
#pragma once

#include "ui/session/weft-session.h"

/* Narrows the filter to the events that match `clause`, or to those that do not. */
void weft_narrow_filter (WeftSession *session, const char *clause, gboolean keep);
/* Shows the field at `path` as a column of the event list, or hides it. */
void weft_set_field_column (WeftSession *session, const char *path, gboolean shown);
/* Selects a row's event on the lane of its thread or CPU, and brings it into sight. */
void weft_choose_row (WeftSession *session, const WeftRow *row);
/* Selects `range` and shows it whole. `lane` may be NULL. */
void weft_choose_range (WeftSession *session, WeftRange range, const WeftLaneKey *lane);
