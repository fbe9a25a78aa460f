/* One run of weft-cli: what was asked for, and what every command needs to answer it. */
#pragma once

#include "core/export/weft-export.h"
#include "core/live/weft-live.h"
#include "core/query/weft-scope.h"
#include "core/rules/weft-rules.h"

enum
{
  WEFT_EXIT_DONE,
  WEFT_EXIT_FAILED,
  WEFT_EXIT_USAGE,
  WEFT_EXIT_VIOLATION,
  WEFT_EXIT_GATE,
};

typedef enum
{
  /* Every command accepts these two, and warns if it does not use them. */
  WEFT_COMMAND_RANGE = 1 << 0,
  WEFT_COMMAND_FILTER = 1 << 1,
  /* Options that several commands have. */
  WEFT_COMMAND_LIMIT = 1 << 2,
  WEFT_COMMAND_TID = 1 << 3,
  WEFT_COMMAND_AT = 1 << 4,
  /* Has --follow, and goes through a live trace with weft_cli_advance(). Other commands run once
   * it has ended. */
  WEFT_COMMAND_FOLLOWS = 1 << 5,
  WEFT_COMMAND_STRICT = 1 << 6, /* see WeftOpenOptions */
  WEFT_COMMAND_SYMBOLS = 1 << 7,
  WEFT_COMMAND_PLACE = 1 << 8, /* --cpu and --host */
  WEFT_COMMAND_SCOPE = WEFT_COMMAND_RANGE | WEFT_COMMAND_TID | WEFT_COMMAND_PLACE,
  WEFT_COMMAND_EVENTS = 1 << 9,      /* it picks events, so that the scope joins its filter */
  WEFT_COMMAND_FOLDS = 1 << 10,      /* it takes --format folded */
  WEFT_COMMAND_STATEMENT = 1 << 11,  /* SQL comes before the traces */
  WEFT_COMMAND_DATABASE = 1 << 12,   /* -o may name an SQLite file */
  WEFT_COMMAND_OWN_OUTPUT = 1 << 13, /* it writes to -o itself, and no table */
  WEFT_COMMAND_CLOCKS = 1 << 14,     /* it changes them, and then checks them itself */
} WeftCommandFlags;

typedef struct _WeftCli WeftCli;

/* Its texts are marked with N_(). */
typedef struct
{
  const char *name; /* one word, or two */
  const char *summary;
  const char *details; /* the end of its --help */
  WeftCommandFlags flags;
  /* Its own options, or NULL. Text is G_OPTION_ARG_FILENAME, which no locale converts. */
  const GOptionEntry *options;
  /* Writes to `output`, which is then finished for it. WEFT_ERROR_USAGE gives exit code 2. */
  gboolean (*run) (WeftCli *cli, GError **error);
  /* Optional: runs instead, with no trace, if the user named a relay and none of its sessions. */
  gboolean (*run_on_relay) (WeftCli *cli, GError **error);
} WeftCommand;

/* As typed; NULL or FALSE where absent. */
typedef struct
{
  GStrv traces;
  GStrv offsets;
  GStrv symbols;
  char *statement;
  char *fail_if;
  char *rules;
  char *format;
  char *output;
  char *from;
  char *to;
  char *filter;
  char *jobs;
  char *limit;
  char *tid;
  char *cpu;
  char *host;
  char *at;
  char *metadata;
  char *save;
  gboolean no_cache;
  gboolean raw;
  gboolean follow;
  gboolean sync;
} WeftArguments;

struct _WeftCli
{
  const WeftCommand *command;
  WeftArguments arguments;
  GCancellable *cancellable; /* cancelled by Ctrl+C */
  int status;                /* the exit code, unless `run` fails */

  /* Ready when `run` is called. */
  WeftTableStyle style; /* it owns the gate */
  guint jobs;
  guint64 limit;   /* G_MAXUINT64 without --limit */
  gint64 tid;      /* if `arguments.tid` is set */
  WeftTime at;     /* or WEFT_TIME_NONE */
  WeftScope scope; /* it owns the lanes and the filter */
  GArray *offsets; /* WeftOffset */
  WeftTrace *trace;
  WeftIndex *index; /* not built */
  WeftRules *rules; /* or NULL */
  WeftOutput *output;
  WeftLive *live; /* or NULL */

  WeftCatalog *catalog; /* set by weft_cli_build_index() */
  /* What decoding has met outside the index. Warnings sum this up with the trace's own
   * diagnostics, unless a command has listed them itself. */
  WeftDiagnostics *diagnostics;
  gboolean diagnostics_listed;
  guint64 n_gate_matches; /* set by a command that takes the gate away, to judge its rows itself */
};

/* Parses the command line after the command's name. */
gboolean weft_cli_parse (WeftCli *self, char **argv, GError **error);
gboolean weft_cli_run (WeftCli *self, GError **error);
void weft_cli_clear (WeftCli *self);

/* Sets `range` from two options, each of which may be NULL. */
gboolean weft_cli_parse_range (const WeftTrace *trace,
                               const char *from,
                               const char *to,
                               WeftRange *range,
                               GError **error);
/* Starts a progress bar, which ends with the command or with weft_console_end_progress(). */
WeftProgress weft_cli_begin_work (WeftCli *self, const char *label);

/* Replaces `trace`, `rules` and `index`, after the clocks that are kept with it have changed. */
gboolean weft_cli_reopen (WeftCli *self, GError **error);
/* Aligns the hosts' clocks by their TCP segments, and opens the trace again. */
gboolean weft_cli_sync (WeftCli *self, GError **error);
/* Warns if a segment arrives before it is sent. */
void weft_cli_check_clocks (WeftCli *self);

/* Completes `index`, with a progress bar, and sets `catalog`. */
gboolean weft_cli_build_index (WeftCli *self, GError **error);
/* Moves `trace` and `index` on to a live trace's successor. FALSE at its end, or when cancelled.
 * A source that fails only gives a warning, as what was received is sound. */
gboolean weft_cli_advance (WeftCli *self);
/* Sets `filter` from --filter, judged by `trace` as it is now. */
gboolean weft_cli_compile_filter (WeftCli *self, GError **error);
/* Replaces the scope's filter. `text` may be NULL. */
gboolean weft_cli_set_filter (WeftCli *self, const char *text, GError **error);
/* A new reference to all that is known to be lost or damaged. */
WeftDiagnostics *weft_cli_collect_diagnostics (WeftCli *self);
/* With the format, range and limit that were asked for. */
WeftExportOptions weft_cli_export_options (const WeftCli *self);

/* Takes decimal and hexadecimal. `option` is for the message. */
gboolean weft_cli_parse_number (const char *option,
                                const char *text,
                                gint64 least,
                                gint64 most,
                                gint64 *number,
                                GError **error);
/* Sets a WEFT_ERROR_USAGE, and returns FALSE. */
gboolean weft_cli_refuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
