/* Shows an event in its print format, for which libtraceevent needs the record back. */
#include "core/formats/tracefs/weft-tracefs-private.h"

#include <event-parse.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "core/decode/weft-value.h"

/* Offsets and lengths have 16 bits each. */
#define RECORD_BYTES (4 << 16)
#define MAX_PRINT_BYTES 4096

typedef struct
{
  const WeftTracefsEvents *set;
  struct tep_handle *tep;
  guint8 *bytes;
  gsize size;
  guint8 n_strings;
} Record;

static void
put_number (Record *self, gsize offset, guint size, guint64 number)
{
  for (guint i = 0; i < size; i++)
    self->bytes[offset + (self->set->big_endian ? size - 1 - i : i)] = number >> i * 8;
}

/* The address that a symbol and its offset stand for. A string gets a new one, which is the same in
 * both byte orders, since libtraceevent reads it in this machine's. */
static guint64
find_address (Record *self, const WeftTracefsField *field, const WeftValue *value)
{
  g_autofree char *name = g_strndup ((const char *) value->bytes, value->length);
  char *number = g_str_has_prefix (name, "0x") ? name : strchrnul (name, '+');
  guint64 address = 0;

  if (field->shown_as == 's')
    {
      self->n_strings++;
      for (guint i = 0; i < field->size; i++)
        address = address << 8 | self->n_strings;
      tep_register_print_string (self->tep, name, address);
      return address;
    }

  address = strtoull (number, NULL, 16);
  *number = '\0';
  return address + weft_kallsyms_find_address (self->set->kallsyms, name);
}

static void
put_field (Record *self, const WeftTracefsField *field, const WeftValue *value)
{
  gboolean is_relative = field->place == WEFT_TRACEFS_RELATIVE;
  gboolean is_located = is_relative || field->place == WEFT_TRACEFS_LOCATED;
  gsize offset = is_located ? self->size : field->offset;
  gsize length = field->is_text    ? value->length + (field->place != WEFT_TRACEFS_FIXED)
                 : field->is_array ? (gsize) value->n_children * field->element_size
                                   : field->size;

  if (offset + length > G_MAXUINT16)
    return;

  if (field->is_text)
    memcpy (self->bytes + offset, value->bytes, value->length);
  else if (!field->is_array)
    put_number (self, offset, field->size,
                value->type->kind == WEFT_TYPE_STRING ? find_address (self, field, value)
                                                      : value->u);
  for (gsize i = 0; i < value->n_children; i++)
    put_number (self, offset + i * field->element_size, field->element_size, value[1 + i].u);
  if (is_located)
    put_number (self, field->offset, 4,
                length << 16 | (offset - (is_relative ? field->offset + 4 : 0)));
  self->size = MAX (self->size, offset + length);
}

static char *
resolve (void *kallsyms, unsigned long long *address, char **module)
{
  guint64 start = *address;
  const char *name = weft_kallsyms_find (kallsyms, *address, &start);

  *address = start;
  return (char *) name;
}

G_GNUC_NORETURN static void
print_and_exit (const WeftTracefsEvent *event, const WeftFields *fields, int fd)
{
  Record self = { event->set, tep_alloc (), g_malloc0 (RECORD_BYTES), event->size };
  struct tep_event *parsed = NULL;
  struct trace_seq text;

  setrlimit (RLIMIT_CPU, &(struct rlimit){ 1, 1 });
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  tep_set_loglevel (TEP_LOG_NONE);
  tep_set_long_size (self.tep, (int) self.set->long_size);
  tep_set_file_bigendian (self.tep, self.set->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_set_function_resolver (self.tep, resolve, self.set->kallsyms);
  if (tep_parse_format (self.tep, &parsed, event->description, strlen (event->description),
                        event->system)
      != 0)
    _exit (EXIT_FAILURE);

  put_number (&self, 0, 2, event->id);
  for (guint i = 0; i < event->fields->len; i++)
    {
      const WeftTracefsField *field = &g_array_index (event->fields, WeftTracefsField, i);
      const WeftValue *value = weft_value_find_member (
          g_str_has_prefix (field->name, "common_") ? fields->context : fields->payload,
          field->name);

      if (value != NULL)
        put_field (&self, field, value);
    }

  trace_seq_init (&text);
  tep_print_event (self.tep, &text,
                   &(struct tep_record){ .size = (int) self.size, .data = self.bytes }, "%s",
                   TEP_PRINT_INFO);
  _exit ((parsed->flags & TEP_EVENT_FL_FAILED) != 0
         || write (fd, text.buffer, MIN (text.len, MAX_PRINT_BYTES)) < 0);
}

/* A print format is a program from the trace, and libtraceevent trusts it: it divides by zero, and
 * reads as far as a field says. So it runs in a process of its own. */
char *
weft_tracefs_print (const WeftEventClass *class, gconstpointer fields)
{
  char text[MAX_PRINT_BYTES];
  gssize length = 0;
  int fds[2], status;
  pid_t child;

  if (!g_unix_open_pipe (fds, FD_CLOEXEC, NULL))
    return NULL;
  if ((child = fork ()) == 0)
    print_and_exit (class->print_data, fields, fds[1]);

  close (fds[1]);
  if (child > 0)
    {
      length = TEMP_FAILURE_RETRY (read (fds[0], text, sizeof text));
      if (TEMP_FAILURE_RETRY (waitpid (child, &status, 0)) < 0 || status != 0)
        length = 0;
    }
  close (fds[0]);
  return length > 0 ? g_strchomp (g_strchug (g_utf8_make_valid (text, length))) : NULL;
}
