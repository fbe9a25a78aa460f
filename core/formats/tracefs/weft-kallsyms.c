#include "core/formats/tracefs/weft-kallsyms.h"

/* Symbols have no size. An address this far past one is in a gap, such as that before modules. */
#define MAX_SYMBOL_BYTES (1 << 20)

typedef struct
{
  guint64 address;
  const char *name;
} Symbol;

struct _WeftKallsyms
{
  char *text;
  GArray *symbols;
};

static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const Symbol *first = a, *second = b;

  return (first->address > second->address) - (first->address < second->address);
}

/* "ffffffff81000000 T name\t[module]". Absolute symbols and Arm's "$x" marks name no code. */
static gboolean
parse_line (char *line, Symbol *symbol)
{
  char *rest;

  symbol->address = g_ascii_strtoull (line, &rest, 16);
  if (symbol->address == 0 || rest[0] != ' ' || rest[1] == '\0' || rest[2] != ' '
      || g_ascii_tolower (rest[1]) == 'a' || rest[3] == '$')
    return FALSE;

  symbol->name = rest += 3;
  rest[strcspn (rest, " \t\r")] = '\0';
  return *rest != '\0';
}

WeftKallsyms *
weft_kallsyms_new_take (char *text)
{
  g_return_val_if_fail (text != NULL, NULL);

  g_autoptr (WeftKallsyms) self = g_new (WeftKallsyms, 1);
  gboolean is_sorted = TRUE;
  guint64 previous = 0;
  Symbol symbol;

  *self = (WeftKallsyms){ text, g_array_new (FALSE, FALSE, sizeof (Symbol)) };
  for (char *line; (line = strsep (&text, "\n")) != NULL;)
    if (parse_line (line, &symbol) && symbol.address != previous)
      {
        is_sorted &= symbol.address > previous;
        previous = symbol.address;
        g_array_append_val (self->symbols, symbol);
      }
  if (!is_sorted)
    g_array_sort (self->symbols, compare_symbols);
  return self->symbols->len > 0 ? g_steal_pointer (&self) : NULL;
}

void
weft_kallsyms_free (WeftKallsyms *self)
{
  g_array_unref (self->symbols);
  g_free (self->text);
  g_free (self);
}

const char *
weft_kallsyms_find (const WeftKallsyms *self, guint64 address, guint64 *start)
{
  const Symbol *symbol;

  if (self == NULL)
    return NULL;

  symbol = (const Symbol *) (gpointer) self->symbols->data;
  for (guint n = self->symbols->len; n > 1; n -= n / 2)
    if (symbol[n / 2].address <= address)
      symbol += n / 2;
  *start = symbol->address;
  return address - symbol->address < MAX_SYMBOL_BYTES ? symbol->name : NULL;
}

guint64
weft_kallsyms_find_address (const WeftKallsyms *self, const char *name)
{
  for (guint i = 0; self != NULL && i < self->symbols->len; i++)
    if (strcmp (g_array_index (self->symbols, Symbol, i).name, name) == 0)
      return g_array_index (self->symbols, Symbol, i).address;
  return 0;
}
