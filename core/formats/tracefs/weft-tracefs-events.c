#include "core/formats/tracefs/weft-tracefs-private.h"

#include <event-parse.h>
#include <glib/gi18n-lib.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-error.h"

#define PRINT_FORMAT "\nprint fmt: "

/* All that precedes the print format. GLib's \w would take more than ASCII. */
#define LETTERS "A-Za-z0-9_"
#define WORD "[" LETTERS "]++"
#define NUMBER "[0-9]{1,5}"
#define ATTRIBUTE "__attribute__ ?(\\((?:" WORD "|[ ,]|\"" WORD "\"|(?-1))*+\\))"
#define BOUNDS "\\[[" LETTERS " ()+*/<>=&|?:,.-]*+\\]"
#define DECLARATION WORD "(?:[ *.]++(?:" ATTRIBUTE "|" WORD "))++(?:" BOUNDS "(?: " WORD ")?)?"
#define PLACE "\toffset:" NUMBER ";\tsize:" NUMBER ";(?:\tsigned:[01];)?"
#define FIELDS "(?:\tfield(?: special)?: ?" DECLARATION ";" PLACE "\n)*+"
#define LAYOUT "name: [" LETTERS "-]++\nID: " NUMBER "\nformat:\n" FIELDS "\n" FIELDS "\\z"

/* libtraceevent keeps its place in a description in global variables. */
G_LOCK_DEFINE_STATIC (parser);

static void
field_clear (gpointer data)
{
  g_free (((WeftTracefsField *) data)->name);
}

static void
event_free (gpointer data)
{
  WeftTracefsEvent *event = data;

  if (event == NULL)
    return;

  g_free (event->system);
  g_free (event->name);
  g_free (event->description);
  g_array_unref (event->fields);
  g_free (event);
}

static void
events_clear (gpointer data)
{
  WeftTracefsEvents *self = data;

  g_free (self->version);
  g_ptr_array_unref (self->by_id);
  g_clear_pointer (&self->kallsyms, weft_kallsyms_free);
  g_hash_table_unref (self->thread_names);
  g_hash_table_unref (self->strings);
}

WEFT_DEFINE_COUNTED (WeftTracefsEvents, weft_tracefs_events, events_clear)

static gboolean
check_input (const WeftTracefsInput *input, GError **error)
{
  if (input->failed)
    g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_DAMAGED,
                         _ ("the description of the kernel’s events is cut short or damaged"));
  return !input->failed;
}

WeftTracefsEvents *
weft_tracefs_events_new (WeftTracefsInput *input, GError **error)
{
  g_return_val_if_fail (input != NULL, NULL);

  g_autoptr (WeftTracefsEvents) self = g_atomic_rc_box_new0 (WeftTracefsEvents);
  g_autofree char *magic = weft_tracefs_input_read_block (input, strlen (WEFT_TRACEFS_MAGIC));

  self->by_id = g_ptr_array_new_with_free_func (event_free);
  self->thread_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->strings = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  self->version = weft_tracefs_input_read_string (input);
  self->big_endian = input->big_endian = weft_tracefs_input_read_number (input, 1) != 0;
  self->long_size = weft_tracefs_input_read_number (input, 1);
  self->page_size = weft_tracefs_input_read_number (input, 4);
  input->failed |=
      strcmp (magic, WEFT_TRACEFS_MAGIC) != 0 || (self->long_size != 4 && self->long_size != 8);
  return check_input (input, error) ? g_steal_pointer (&self) : NULL;
}

static char *
read_sized_block (WeftTracefsInput *input, guint size_bytes)
{
  return weft_tracefs_input_read_block (input, weft_tracefs_input_read_number (input, size_bytes));
}

/* The file's own word size is that of the program that wrote it. A page tells the kernel's. */
static void
read_headers (WeftTracefsEvents *self, WeftTracefsInput *input)
{
  g_autofree char *page_name = weft_tracefs_input_read_string (input);
  g_autofree char *page = read_sized_block (input, 8);
  g_autofree char *event_name = weft_tracefs_input_read_string (input);
  const char *commit = strstr (page, " commit;");
  const char *size = commit != NULL ? strstr (commit, "size:") : NULL;

  g_free (read_sized_block (input, 8));
  input->failed |=
      strcmp (page_name, "header_page") != 0 || strcmp (event_name, "header_event") != 0;
  if (size != NULL)
    self->long_size = g_str_has_prefix (size, "size:4") ? 4 : 8;
}

static gboolean
is_word_size (guint size)
{
  return size == 1 || size == 2 || size == 4 || size == 8;
}

static gboolean
add_field (WeftTracefsEvent *event, const struct tep_format_field *parsed)
{
  WeftTracefsField field = { .offset = parsed->offset,
                             .size = parsed->size,
                             .element_size = parsed->elementsize,
                             .is_array = (parsed->flags & TEP_FIELD_IS_ARRAY) != 0,
                             .is_signed = (parsed->flags & TEP_FIELD_IS_SIGNED) != 0,
                             .is_pointer = (parsed->flags & TEP_FIELD_IS_POINTER) != 0 };
  gboolean is_stack = strcmp (event->system, "ftrace") == 0 && field.is_array
                      && strcmp (parsed->name, "caller") == 0 && parsed->next == NULL;

  if (field.offset > G_MAXUINT16 || field.size > G_MAXUINT16)
    return FALSE;

  /* A stack declares eight frames, and has as many as it needs. */
  if (field.size == 0 || is_stack)
    field.place = WEFT_TRACEFS_REST;
  else if (g_str_has_prefix (parsed->type, "__rel_loc") && field.size == 4)
    field.place = WEFT_TRACEFS_RELATIVE;
  else if (g_str_has_prefix (parsed->type, "__data_loc") && field.size == 4)
    field.place = WEFT_TRACEFS_LOCATED;

  field.is_array |= field.place != WEFT_TRACEFS_FIXED || !is_word_size (field.size);
  field.is_text = field.is_array && !field.is_pointer && !is_stack
                  && strstr (parsed->type, "char") != NULL
                  && strstr (parsed->type, "unsigned") == NULL;
  field.is_message = field.place == WEFT_TRACEFS_REST && field.offset >= 8
                     && strcmp (event->name, "bprint") == 0 && !is_stack;
  field.is_text |= field.is_message;
  if (!field.is_array)
    field.element_size = field.size;
  else if (is_stack || (field.place != WEFT_TRACEFS_FIXED && (parsed->flags & TEP_FIELD_IS_LONG)))
    field.element_size = strstr (parsed->type, "long long") != NULL ? 8 : event->set->long_size;
  else if (!is_word_size (field.element_size) || field.size % field.element_size != 0)
    field.element_size = 1;
  if (is_stack)
    field.shown_as = strcmp (event->name, "kernel_stack") == 0 ? 'f' : 'x';
  event->is_stack = is_stack;
  field.name = g_utf8_make_valid (parsed->name, -1);
  g_array_append_val (event->fields, field);
  return TRUE;
}

/* The end of the C expression or string at `text`: the next comma that nothing encloses. */
static const char *
skip_argument (const char *text)
{
  gboolean is_quoted = FALSE;

  for (int depth = 0; *text != '\0' && (is_quoted || depth > 0 || *text != ','); text++)
    if (*text == '\\' && text[1] != '\0')
      text++;
    else if (*text == '"')
      is_quoted = !is_quoted;
    else if (!is_quoted)
      depth += (*text == '(') - (*text == ')');
  return text;
}

/* Applies if the argument is a field, with at most casts and parentheses around it. */
static void
note_conversion (WeftTracefsEvent *event, const char *argument, const char *end, char shown_as)
{
  const char *name = g_strstr_len (argument, end - argument, "REC->");
  gsize length;

  if (name == NULL || argument + strspn (argument, G_CSET_a_2_z G_CSET_DIGITS "_ *()") != name)
    return;

  name += strlen ("REC->");
  length = strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
  for (guint i = 0; i < event->fields->len; i++)
    {
      WeftTracefsField *field = &g_array_index (event->fields, WeftTracefsField, i);

      /* A fault's address is printed as a symbol, but is mostly of data, and wanted in ranges. */
      if (name + length + strspn (name + length, ") \n") == end && !field->is_array
          && strncmp (field->name, name, length) == 0 && field->name[length] == '\0')
        field->shown_as = g_str_equal (field->name, "address") ? 'x' : shown_as;
    }
}

/* Pairs the conversions of a print format with its arguments. */
static void
note_conversions (WeftTracefsEvent *event, const char *format)
{
  const char *format_end = skip_argument (format), *end = format_end;

  while (*end != '\0' && format < format_end
         && (format = memchr (format, '%', format_end - format)) != NULL)
    {
      const char *argument;

      if (*++format == '%')
        {
          format++;
          continue;
        }
      for (; *format != '\0' && strchr ("0123456789.-+# *hlLzjt", *format) != NULL; format++)
        if (*format == '*' && *end != '\0')
          end = skip_argument (end + 1);
      if (*end == '\0' || format >= format_end)
        break;

      end = skip_argument (argument = end + 1);
      if (format[0] == 'p' && strchr ("sfSF", format[1]) != NULL)
        note_conversion (event, argument, end, g_ascii_isupper (format[1]) ? 'F' : 'f');
      else if (strchr ("pxXs", *format) != NULL)
        note_conversion (event, argument, end, *format == 's' ? 's' : 'x');
    }
}

static WeftTracefsEvent *
make_event (WeftTracefsEvents *self, const struct tep_event *parsed, const char *system)
{
  WeftTracefsEvent *event = g_new0 (WeftTracefsEvent, 1);
  const struct tep_format_field *lists[] = { parsed->format.common_fields, parsed->format.fields };
  gboolean is_sound = parsed->id >= 0 && parsed->id <= G_MAXUINT16;

  event->id = parsed->id;
  event->system = g_utf8_make_valid (system, -1);
  event->name = g_utf8_make_valid (parsed->name, -1);
  event->set = self;
  event->fields = g_array_new (FALSE, FALSE, sizeof (WeftTracefsField));
  g_array_set_clear_func (event->fields, field_clear);
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const struct tep_format_field *field = lists[i]; field != NULL; field = field->next)
      is_sound = is_sound && add_field (event, field);
  if (!is_sound || weft_tracefs_events_find (self, event->id) != NULL)
    g_clear_pointer (&event, event_free);
  return event;
}

/* libtraceevent crashes on many a layout that no kernel writes. */
static gboolean
is_well_formed (const char *layout, gssize length)
{
  static GRegex *regex;

  if (g_once_init_enter (&regex))
    g_once_init_leave (
        &regex, g_regex_new (LAYOUT, G_REGEX_ANCHORED | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
  return g_regex_match_full (regex, layout, length, 0, 0, NULL, NULL);
}

/* Takes `description`. Its print format is a program, which is parsed only to show an event. */
static void
add_event (WeftTracefsEvents *self, const char *system, char *description)
{
  const char *print = strstr (description, PRINT_FORMAT);
  g_autofree char *layout = g_strdup_printf (
      "%.*s" PRINT_FORMAT "\"\"\n", print != NULL ? (int) (print - description) : 0, description);
  struct tep_handle *tep = tep_alloc ();
  struct tep_event *parsed = NULL;
  WeftTracefsEvent *event = NULL;

  tep_set_long_size (tep, (int) self->long_size);
  G_LOCK (parser);
  if (print != NULL && is_well_formed (description, print - description)
      && tep_parse_format (tep, &parsed, layout, strlen (layout), "") == 0)
    event = make_event (self, parsed, system);
  G_UNLOCK (parser);
  tep_free (tep);
  if (event == NULL)
    {
      self->n_unreadable++;
      g_free (description);
      return;
    }

  event->description = description;
  note_conversions (event, print + strlen (PRINT_FORMAT));
  if (event->id >= self->by_id->len)
    g_ptr_array_set_size (self->by_id, (int) event->id + 1);
  self->by_id->pdata[event->id] = event;
}

static void
read_system (WeftTracefsEvents *self, WeftTracefsInput *input, const char *system)
{
  for (guint n = weft_tracefs_input_read_number (input, 4); n > 0 && !input->failed; n--)
    add_event (self, system, read_sized_block (input, 8));
}

static void
read_systems (WeftTracefsEvents *self, WeftTracefsInput *input)
{
  for (guint n = weft_tracefs_input_read_number (input, 4); n > 0 && !input->failed; n--)
    {
      g_autofree char *system = weft_tracefs_input_read_string (input);

      read_system (self, input, system);
    }
}

/* Lines such as: 0xffffffff82a1b2c3 : "Start context switch\n" */
static void
read_strings (WeftTracefsEvents *self, WeftTracefsInput *input)
{
  g_autofree char *block = read_sized_block (input, 4);

  for (char *rest = block, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      guint64 address = g_ascii_strtoull (line, &line, 16);
      g_autoptr (GString) text = NULL;

      if (!g_str_has_prefix (line, " : \"") || !g_str_has_suffix (line + 4, "\""))
        continue;
      text = g_string_new_len (line + 4, (gssize) strlen (line + 4) - 1);
      g_string_replace (text, "\\n", "\n", 0);
      g_string_replace (text, "\\t", "\t", 0);
      g_string_replace (text, "\\\"", "\"", 0);
      g_hash_table_replace (self->strings, g_memdup2 (&address, sizeof address),
                            g_strdup (text->str));
    }
}

static void
read_command_lines (WeftTracefsEvents *self, WeftTracefsInput *input)
{
  g_autofree char *block = read_sized_block (input, 8);

  for (char *rest = block, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      guint64 id = g_ascii_strtoull (line, &line, 10);

      if (id > 0 && id <= G_MAXINT32 && *line == ' ' && strcmp (line + 1, "<...>") != 0)
        g_hash_table_replace (self->thread_names, GINT_TO_POINTER (id), g_strdup (line + 1));
    }
}

gboolean
weft_tracefs_events_read_part (WeftTracefsEvents *self,
                               WeftTracefsPart part,
                               WeftTracefsInput *input,
                               GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (input != NULL, FALSE);

  if (part == WEFT_TRACEFS_HEADERS)
    read_headers (self, input);
  else if (part == WEFT_TRACEFS_FTRACE_EVENTS)
    read_system (self, input, "ftrace");
  else if (part == WEFT_TRACEFS_EVENTS)
    read_systems (self, input);
  else if (part == WEFT_TRACEFS_PRINTK)
    read_strings (self, input);
  else if (part == WEFT_TRACEFS_COMMAND_LINES)
    read_command_lines (self, input);
  else if (self->kallsyms == NULL)
    self->kallsyms = weft_kallsyms_new_take (read_sized_block (input, 4));

  /* Whether an address becomes a name depends on parts that come after the events. */
  for (guint i = 0; i < self->by_id->len; i++)
    if (self->by_id->pdata[i] != NULL)
      weft_tracefs_event_measure (self->by_id->pdata[i]);
  return check_input (input, error);
}

gboolean
weft_tracefs_events_read_parts (WeftTracefsEvents *self, WeftTracefsInput *input, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (guint part = 0; part < WEFT_TRACEFS_N_PARTS; part++)
    if (!weft_tracefs_events_read_part (self, part, input, error))
      return FALSE;
  return TRUE;
}
