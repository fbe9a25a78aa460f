/* How Linux's events speak of disks and their requests. Any thread may call these. */
#pragma once

#include "core/trace/weft-event.h"

/* As "254:0". */
char *weft_disk_format_number (guint32 device);
/* What a request does, by its field `rwbs`: 'R' reads, 'W' writes, and another letter or 0 does
 * neither. */
char weft_disk_read_operation (const WeftEvent *event, const WeftField *rwbs);
