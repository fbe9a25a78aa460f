/* Undoes the print formats of events. Most print "key=value"; the well-known others are first
 * rewritten to that. Whatever is left becomes one field, `text`. */
#include "core/formats/ftrace/weft-ftrace-line.h"

#include <errno.h>

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define HEX_DIGITS G_CSET_DIGITS "abcdef"
#define MAX_NAME_BYTES 128
#define MINOR_BITS 20
#define MAX_ERRNO 4095

#define THREAD "(.*):(\\d+) \\[(-?\\d+)\\]"
#define REQUEST "^(\\d+,\\d+) (\\S*)"
#define SECTORS " (\\d+) \\+ (\\d+)(?: \\S+)? \\[(.*)\\]$"

static const struct
{
  const char *prefix; /* of the events' names */
  const char *pattern;
  const char *replacement;
} rewrites[] = {
  { "sched_switch", "^" THREAD " (\\S+) ==> " THREAD "$",
    "prev_comm=\\1 prev_pid=\\2 prev_prio=\\3 prev_state=:\\4 next_comm=\\5 next_pid=\\6 "
    "next_prio=\\7" },
  { "sched_wakeup", "^" THREAD "(?: success=\\d+|<CANT FIND FIELD success>)? CPU:(\\d+)$",
    "comm=\\1 pid=\\2 prio=\\3 target_cpu=\\4" },
  { "sched_process_fork", "^comm=(.*) pid=(\\d+) ", "parent_comm=\\1 parent_pid=\\2 " },
  { "block_", REQUEST " (\\d+) \\((.*)\\)" SECTORS,
    "dev=\\1 sector=\\5 nr_sector=\\6 bytes=\\3 rwbs=\\2 comm=\\7 cmd=\\4" },
  { "block_", REQUEST " \\((.*)\\)" SECTORS,
    "dev=\\1 sector=\\4 nr_sector=\\5 error=\\6 rwbs=\\2 cmd=\\3" },
  { "block_bio_complete", REQUEST SECTORS, "dev=\\1 sector=\\3 nr_sector=\\4 error=\\5 rwbs=\\2" },
  { "block_", REQUEST SECTORS, "dev=\\1 sector=\\3 nr_sector=\\4 rwbs=\\2 comm=\\5" },
  { "workqueue_", "^work struct (\\w+): function ", "work=\\1 function=" },
  { "workqueue_", "^work struct[ =]", "work=" },
  { "hrtimer_", "( function=\\S+)/0x0\\b", "\\1" },
  { "sys_enter", "^NR (-?\\d+) \\((.*)\\)$", "id=\\1 args=\\2" },
  { "sys_exit", "^NR (-?\\d+) = ", "id=\\1 ret=" },
  { "task_newtask", " clone_flags=([0-9a-f]+)\\b", " clone_flags=0x\\1" },
  { "signal_deliver", " sa_(handler|flags)=([0-9a-f]+)\\b", " sa_\\1=0x\\2" },
  { "contention_", "^(\\w+) \\((\\w+=.*)\\)$", "lock_addr=\\1 \\2" },
};

/* Words that stand for numbers. Several may be joined by "|". */
static const struct
{
  const char *key;
  const char *word;
  guint value;
} words[] = {
  /* clang-format off */
  { "prev_state", "R", 0 },  { "prev_state", "R+", 256 }, { "prev_state", "S", 1 },
  { "prev_state", "D", 2 },  { "prev_state", "T", 4 },    { "prev_state", "t", 8 },
  { "prev_state", "X", 16 }, { "prev_state", "Z", 32 },   { "prev_state", "P", 64 },
  { "prev_state", "I", 128 },
  /* Before Linux 4.14. */
  { "prev_state", "x", 16 }, { "prev_state", "K", 0 },    { "prev_state", "W", 0 },
  { "prev_state", "N", 1024 },
  /* trace-cmd keeps to the letters of Linux 2.6, whatever the bits mean now. */
  { "prev_state", ":Z", 16 }, { "prev_state", ":X", 32 }, { "prev_state", ":x", 64 },
  { "prev_state", ":W", 128 },
  { "ret", "unhandled", 0 }, { "ret", "handled", 1 },
  { "op", "FUTEX_WAIT", 0 },            { "op", "FUTEX_WAKE", 1 },
  { "op", "FUTEX_REQUEUE", 3 },         { "op", "FUTEX_CMP_REQUEUE", 4 },
  { "op", "FUTEX_WAKE_OP", 5 },         { "op", "FUTEX_LOCK_PI", 6 },
  { "op", "FUTEX_UNLOCK_PI", 7 },       { "op", "FUTEX_TRYLOCK_PI", 8 },
  { "op", "FUTEX_WAIT_BITSET", 9 },     { "op", "FUTEX_WAKE_BITSET", 10 },
  { "op", "FUTEX_WAIT_REQUEUE_PI", 11 }, { "op", "FUTEX_CMP_REQUEUE_PI", 12 },
  { "op", "FUTEX_PRIVATE_FLAG", 128 },  { "op", "FUTEX_CLOCK_REALTIME", 256 },
  /* clang-format on */
};

/* A part of the line. */
typedef struct
{
  const char *text;
  gsize length;
} Piece;

static Piece
piece_of (const char *text)
{
  return (Piece){ text, strlen (text) };
}

static gboolean
piece_is (Piece piece, const char *text)
{
  return strncmp (piece.text, text, piece.length) == 0 && text[piece.length] == '\0';
}

static gboolean
piece_ends_in (Piece piece, const char *text)
{
  gsize length = strlen (text);

  return piece.length >= length && memcmp (piece.text + piece.length - length, text, length) == 0;
}

/* A pointer is printed as 8 or 16 digits without "0x", and may well have no letter among them. */
static guint
find_readings (const char *value)
{
  gsize length = strlen (value), sign = *value == '-';
  gboolean is_pointer = (length == 8 || length == 16) && strspn (value, HEX_DIGITS) == length;
  guint readings = is_pointer || strcmp (value, "0") == 0 ? WEFT_FTRACE_HEXADECIMAL : 0;
  guint64 number;

  if (g_str_has_prefix (value, "0x"))
    return length > 2 && length <= 18 && strspn (value + 2, HEX_DIGITS) == length - 2
               ? WEFT_FTRACE_HEXADECIMAL
               : 0;
  if (length == sign || strspn (value + sign, G_CSET_DIGITS) < length - sign
      || (is_pointer && *value == '0'))
    return readings;

  errno = 0;
  number = g_ascii_strtoull (value + sign, NULL, 10);
  if (errno != 0)
    return readings;
  return readings | (number <= G_MAXINT64 ? WEFT_FTRACE_SIGNED : 0)
         | (sign ? 0 : WEFT_FTRACE_UNSIGNED);
}

static void
add_text (WeftFtraceBody *self, Piece key, Piece value)
{
  g_string_append_len (g_string_append_c (self->shape, ' '), key.text, (gssize) key.length);
  g_string_append_c (g_string_append_len (self->values, value.text, (gssize) value.length), '\0');
  self->readings[self->n_fields++] = 0;
}

static void
add_number (WeftFtraceBody *self, Piece key, Piece value)
{
  gsize start = self->values->len;

  add_text (self, key, value);
  self->readings[self->n_fields - 1] = find_readings (self->values->str + start);
}

/* Or -1. A word that starts with a colon is looked up without it, too. */
static gint64
find_word (Piece key, Piece word)
{
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (piece_is (key, words[i].key) && piece_is (word, words[i].word))
      return words[i].value;
  return *word.text == ':' && word.length > 1
             ? find_word (key, (Piece){ word.text + 1, word.length - 1 })
             : -1;
}

/* The number that a value's words stand for, or a device's two numbers; else -1. */
static gint64
translate (Piece key, Piece value)
{
  const char *end = value.text + value.length;
  gint64 number = 0;

  if (piece_is (key, "dev") && strspn (value.text, G_CSET_DIGITS ",") == value.length)
    {
      char *comma;
      guint32 major = g_ascii_strtoull (value.text, &comma, 10);

      return *comma == ','
                 ? (gint64) major << MINOR_BITS | (guint32) g_ascii_strtoull (comma + 1, NULL, 10)
                 : -1;
    }
  if (value.length == 0 || g_ascii_isdigit (*value.text))
    return -1;

  for (const char *word = value.text; word < end && number >= 0;)
    {
      const char *bar = memchr (word, '|', end - word);

      number |= find_word (key, (Piece){ word, (bar != NULL ? bar : end) - word });
      word = bar != NULL ? bar + 1 : end;
    }
  return number;
}

static void
add_result (WeftFtraceBody *self, const char *text)
{
  guint64 result = g_ascii_strtoull (text, NULL, 16);
  /* On a kernel of 32 bits. */
  gboolean is_error = result <= G_MAXUINT32 && result > G_MAXUINT32 - MAX_ERRNO;
  char digits[24];

  g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT,
              is_error ? (gint32) result : (gint64) result);
  add_number (self, piece_of ("ret"), piece_of (digits));
}

static void
add_field (WeftFtraceBody *self, Piece key, Piece value)
{
  gsize n_digits = strspn (value.text, HEX_DIGITS "x-");
  char digits[24];
  gint64 number;

  if (piece_ends_in (key, "comm") || piece_ends_in (key, "name"))
    {
      add_text (self, key, value);
      return;
    }

  if (piece_is (key, "ret") && g_str_has_prefix (value.text, "0x")
      && g_str_has_prefix (self->shape->str, "sys_exit"))
    {
      add_result (self, value.text);
      return;
    }

  /* As in "runtime=5 [ns]", "vec=1 [action=TIMER]", "prev_state=S ==>" and "cpu=1,". */
  if (n_digits > 0 && n_digits < value.length && g_str_has_prefix (value.text + n_digits, " ["))
    value.length = n_digits;
  value.length -= piece_ends_in (value, " ==>") ? 4 : piece_ends_in (value, ",");
  if ((number = translate (key, value)) >= 0)
    value = (Piece){ digits, g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, number) };
  add_number (self, key, value);
}

/* The length of the key at `text`, or 0. */
static gsize
measure_key (const char *text)
{
  gsize length = 0;

  while (g_ascii_isalnum (text[length]) || text[length] == '_')
    length++;
  return text[length] == '=' && length <= MAX_NAME_BYTES && !g_ascii_isdigit (*text) ? length : 0;
}

static void
add_pairs (WeftFtraceBody *self, const char *text)
{
  Piece key = { text, measure_key (text) };

  if (key.length == 0 && *text != '\0')
    add_text (self, piece_of ("text"), piece_of (text));

  while (key.length > 0)
    {
      const char *value = key.text + key.length + 1, *end = value;
      gsize next = 0;

      while (
          *(end = strchrnul (end, ' ')) != '\0'
          && (self->n_fields + 1 == WEFT_FTRACE_MAX_FIELDS || (next = measure_key (end + 1)) == 0))
        end++;
      add_field (self, key, (Piece){ value, end - value });
      key = (Piece){ end + (next > 0), next };
    }
}

/* Or NULL, if no rewrite applies. */
static char *
rewrite (const char *name, const char *text)
{
  static GRegex *regexes[G_N_ELEMENTS (rewrites)];

  for (guint i = 0; i < G_N_ELEMENTS (rewrites); i++)
    {
      if (!g_str_has_prefix (name, rewrites[i].prefix))
        continue;
      if (g_once_init_enter (&regexes[i]))
        g_once_init_leave (&regexes[i], g_regex_new (rewrites[i].pattern, G_REGEX_RAW, 0, NULL));
      if (g_regex_match (regexes[i], text, 0, NULL))
        return g_regex_replace (regexes[i], text, -1, 0, rewrites[i].replacement, 0, NULL);
    }
  return NULL;
}

/* "fd: 3, buf: 7ffd9fa8a2dc", in hexadecimal with or without "0x". */
static void
add_arguments (WeftFtraceBody *self, const char *text)
{
  Piece key;

  while ((key = (Piece){ text, strspn (text, WORD) }).length > 0 && key.length <= MAX_NAME_BYTES
         && g_str_has_prefix (text + key.length, ": ") && self->n_fields < WEFT_FTRACE_MAX_FIELDS)
    {
      const char *value = text + key.length + 2;
      char *end, digits[24];
      guint64 number = g_ascii_strtoull (value, &end, 16);

      g_snprintf (digits, sizeof digits, "0x%" G_GINT64_MODIFIER "x", number);
      text = value + strcspn (value, ",)");
      add_number (self, key, end > value ? piece_of (digits) : (Piece){ value, text - value });
      text += strspn (text, ", ");
    }
}

/* "FUNCTION: TEXT", or "ip=FUNCTION buf=TEXT" in a raw report. */
static void
add_marker (WeftFtraceBody *self, const char *text)
{
  gboolean is_raw = g_str_has_prefix (text, "ip=");
  const char *start = is_raw ? text + 3 : text;
  Piece function = { start, strcspn (start, ": ") };
  const char *rest = function.text + function.length;

  rest += g_str_has_prefix (rest, " buf=") ? 5 : *rest == ':' ? 1 + (rest[1] == ' ') : 0;
  add_text (self, piece_of ("ip"), function);
  add_text (self, piece_of ("buf"), piece_of (rest));
}

/* The forms that the kernel prints without an event's name. `rest` follows `word`. */
static gboolean
add_nameless (WeftFtraceBody *self, Piece word, const char *rest)
{
  gboolean is_call = g_str_has_prefix (word.text, "sys_");

  if (is_call && (*rest == '(' || g_str_has_prefix (rest, " -> ")))
    {
      g_string_append (self->shape, *rest == '(' ? "sys_enter_" : "sys_exit_");
      g_string_append_len (self->shape, word.text + 4, (gssize) word.length - 4);
      if (*rest == '(')
        add_arguments (self, rest + 1);
      else
        add_result (self, rest + 4);
    }
  else if (g_str_has_prefix (rest, " <-"))
    {
      g_string_append (self->shape, "function");
      add_text (self, piece_of ("ip"), word);
      add_text (self, piece_of ("parent_ip"), piece_of (rest + 3));
    }
  else if (*rest == ':' && (piece_is (word, "tracing_mark_write") || piece_is (word, "0")))
    {
      g_string_append (self->shape, "print");
      add_marker (self, word.text);
    }
  return self->shape->len > 0;
}

static gboolean
has_number (const WeftFtraceBody *self, const char *spaced_key)
{
  const char *found = strstr (self->shape->str, spaced_key);
  guint index = 0;

  for (const char *letter = self->shape->str; found != NULL && letter < found; letter++)
    index += *letter == ' ';
  return found != NULL && (self->readings[index] & WEFT_FTRACE_SIGNED);
}

gboolean
weft_ftrace_body_parse (const char *text, WeftFtraceBody *self)
{
  Piece name = { text, strspn (text, WORD ".") };
  const char *rest = text + name.length;
  g_autofree char *rewritten = NULL;

  g_string_truncate (self->shape, 0);
  g_string_truncate (self->values, 0);
  self->n_fields = 0;
  if (name.length == 0 || name.length > MAX_NAME_BYTES)
    return FALSE;
  if (add_nameless (self, name, rest))
    return TRUE;
  if (*rest != ':')
    return FALSE;

  rest += 1 + strspn (rest + 1, " ");
  g_string_append_len (self->shape, name.text, (gssize) name.length);
  if (piece_is (name, "print") || piece_is (name, "bprint") || piece_is (name, "bputs"))
    add_marker (self, rest);
  else if (g_str_has_prefix (text, "sys_exit_") && g_str_has_prefix (rest, "0x"))
    add_result (self, rest);
  else if (g_str_has_prefix (text, "sys_enter_") && measure_key (rest) == 0)
    add_arguments (self, rest);
  else
    {
      if (!g_str_has_prefix (rest, "prev_comm="))
        rewritten = rewrite (self->shape->str, rest);
      add_pairs (self, rewritten != NULL ? rewritten : rest);
    }

  return !piece_is (name, "sched_switch")
         || (has_number (self, " prev_pid ") && has_number (self, " prev_state ")
             && has_number (self, " next_pid "));
}
