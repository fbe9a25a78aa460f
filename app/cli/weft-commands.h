/* The commands of weft-cli. main.c lists them. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "weft-cli.h"

extern const WeftCommand weft_command_info;
extern const WeftCommand weft_command_check;
extern const WeftCommand weft_command_index;
extern const WeftCommand weft_command_export;
extern const WeftCommand weft_command_threads;
extern const WeftCommand weft_command_cpus;
extern const WeftCommand weft_command_states;
extern const WeftCommand weft_command_stats;
extern const WeftCommand weft_command_findings;
extern const WeftCommand weft_command_latency;
extern const WeftCommand weft_command_why;
extern const WeftCommand weft_command_wakeups;
extern const WeftCommand weft_command_spans;
extern const WeftCommand weft_command_counter;
extern const WeftCommand weft_command_resources;
extern const WeftCommand weft_command_lanes;
extern const WeftCommand weft_command_profile;
extern const WeftCommand weft_command_compare;
extern const WeftCommand weft_command_query;
extern const WeftCommand weft_command_bookmark_list;
extern const WeftCommand weft_command_bookmark_add;
extern const WeftCommand weft_command_bookmark_edit;
extern const WeftCommand weft_command_bookmark_remove;
extern const WeftCommand weft_command_cut;
extern const WeftCommand weft_command_report;
extern const WeftCommand weft_command_sync;

/* WeftDiagnostics as `check` lists them. */
gboolean weft_write_diagnostics (const GArray *list,
                                 WeftOutput *output,
                                 WeftTableStyle style,
                                 GError **error);
/* Warns of what is wrong with their files. */
WeftBookmarks *weft_cli_open_bookmarks (WeftCli *cli);
