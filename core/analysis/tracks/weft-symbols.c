#include "core/analysis/tracks/weft-symbols.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "core/base/weft-bisect.h"
#include "core/base/weft-error.h"
#include "core/base/weft-text-file.h"
#include "core/trace/weft-info.h"

typedef struct
{
  guint64 address; /* as linked */
  guint64 end;     /* or 0: it lasts until the next */
  char *name;      /* NULL for what is no function */
} Symbol;

/* One ELF file or listing. */
typedef struct
{
  GArray *symbols; /* by address; empty if the file is of no use */
  GBytes *build_id;
} Table;

struct _WeftSymbols
{
  GPtrArray *files; /* that the user named */
  GPtrArray *folders;
  GHashTable *tables;  /* by path */
  GHashTable *choices; /* by program and build id; NULL where there is none */
  GStringChunk *demangled;
};

static void
clear_symbol (gpointer data)
{
  g_free (((Symbol *) data)->name);
}

static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const Symbol *x = a, *y = b;

  /* The last at an address wins, so that functions come after other symbols. */
  return x->address != y->address ? (x->address > y->address) - (x->address < y->address)
                                  : (x->name != NULL) - (y->name != NULL);
}

static int
find_no_elf (Dwfl_Module *module,
             void **data,
             const char *name,
             Dwarf_Addr base,
             char **file_name,
             Elf **elf)
{
  return -1;
}

/* Only looks on this machine: libdw's standard search would also ask a debuginfod server. */
static int
find_debug_file (Dwfl_Module *module,
                 void **data,
                 const char *name,
                 Dwarf_Addr base,
                 const char *file_name,
                 const char *link,
                 GElf_Word crc,
                 char **debug_name)
{
  g_autoptr (GString) path = g_string_new ("/usr/lib/debug/.build-id/");
  const unsigned char *bytes;
  GElf_Addr address;
  int length = dwfl_module_build_id (module, &bytes, &address);

  for (int i = 0; i < length; i++)
    g_string_append_printf (path, i == 0 ? "%02x/" : "%02x", bytes[i]);
  return length > 0 ? open (g_string_append (path, ".debug")->str, O_RDONLY | O_CLOEXEC) : -1;
}

static gboolean
read_elf (Table *table, const char *path)
{
  static const Dwfl_Callbacks callbacks = { .find_elf = find_no_elf,
                                            .find_debuginfo = find_debug_file,
                                            .section_address = dwfl_offline_section_address };
  Dwfl *session = dwfl_begin (&callbacks);
  Dwfl_Module *module = session != NULL ? dwfl_report_elf (session, path, path, -1, 0, true) : NULL;

  if (module != NULL)
    {
      const unsigned char *bytes;
      GElf_Addr address;
      int length = dwfl_module_build_id (module, &bytes, &address);

      table->build_id = length > 0 ? g_bytes_new (bytes, length) : NULL;
      for (int i = 1, n = dwfl_module_getsymtab (module); i < n; i++)
        {
          GElf_Sym entry;
          const char *name =
              dwfl_module_getsym_info (module, i, &entry, &address, NULL, NULL, NULL);

          if (name != NULL && GELF_ST_TYPE (entry.st_info) == STT_FUNC
              && entry.st_shndx != SHN_UNDEF)
            {
              Symbol symbol = { address, address + MAX (entry.st_size, 1), g_strdup (name) };

              g_array_append_val (table->symbols, symbol);
            }
        }
    }
  dwfl_end (session);
  return module != NULL;
}

/* Lines are "ADDRESS [SIZE] TYPE NAME". */
static void
read_listing (Table *table, const char *path)
{
  g_autoptr (GString) text = weft_text_file_read (path, path, NULL);
  char *rest = text != NULL ? text->str : NULL, *line;

  while ((line = strsep (&rest, "\n")) != NULL)
    {
      char *end;
      Symbol symbol = { g_ascii_strtoull (line, &end, 16) };

      if (!g_ascii_isxdigit (line[0]) || end[0] != ' ' || end[1] == '\0')
        continue;
      if (end[2] != ' ')
        symbol.end = symbol.address + g_ascii_strtoull (end + 1, &end, 16);
      if (end[0] != ' ' || !g_ascii_isalpha (end[1]) || end[2] != ' ')
        continue;
      symbol.name = strchr ("TtWwi", end[1]) != NULL && end[3] != '$'
                        ? g_strdup (g_strstrip (end + 3))
                        : NULL;
      if (symbol.name != NULL || end[3] != '$')
        g_array_append_val (table->symbols, symbol);
    }
}

static Table *
table_new (const char *path, gboolean may_be_listing)
{
  Table *table = g_new0 (Table, 1);

  table->symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));
  g_array_set_clear_func (table->symbols, clear_symbol);
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) && !read_elf (table, path) && may_be_listing)
    read_listing (table, path);
  g_array_sort (table->symbols, compare_symbols);
  return table;
}

static void
table_free (gpointer data)
{
  Table *table = data;

  g_array_unref (table->symbols);
  g_clear_pointer (&table->build_id, g_bytes_unref);
  g_free (table);
}

static const char *
table_find (const Table *table, guint64 address)
{
  guint low = WEFT_BISECT (table->symbols->len, at,
                           g_array_index (table->symbols, Symbol, at).address <= address);
  const Symbol *symbol;

  if (low == 0)
    return NULL;
  symbol = &g_array_index (table->symbols, Symbol, low - 1);
  /* A function's own address may have its lowest bit set, to mark Thumb code. */
  return (symbol->end != 0 ? address < symbol->end
                           : low < table->symbols->len || address - symbol->address <= 1)
             ? symbol->name
             : NULL;
}

gboolean
weft_symbols_check_path (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  Table *table = table_new (path, TRUE);
  gboolean usable = table->symbols->len > 0 || g_file_test (path, G_FILE_TEST_IS_DIR);

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  table_free (table);
  if (!usable)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                 g_file_test (path, G_FILE_TEST_EXISTS)
                     ? _ ("%s is neither a program with symbols nor a listing from nm")
                     : _ ("%s does not exist"),
                 name);
  return usable;
}

WeftSymbols *
weft_symbols_new (const WeftTrace *trace, const char *const *paths)
{
  g_return_val_if_fail (trace != NULL, NULL);

  WeftSymbols *self = g_new0 (WeftSymbols, 1);
  g_auto (GStrv) folders = weft_info_list_paths (trace, "symbols");

  self->files = g_ptr_array_new_with_free_func (g_free);
  self->folders = g_ptr_array_new_with_free_func (g_free);
  self->tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, table_free);
  self->choices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->demangled = g_string_chunk_new (4096);
  for (; paths != NULL && *paths != NULL; paths++)
    g_ptr_array_add (g_file_test (*paths, G_FILE_TEST_IS_DIR) ? self->folders : self->files,
                     g_strdup (*paths));
  for (char **folder = folders; *folder != NULL; folder++)
    g_ptr_array_add (self->folders, g_strdup (*folder));
  return self;
}

void
weft_symbols_free (WeftSymbols *self)
{
  g_ptr_array_unref (self->files);
  g_ptr_array_unref (self->folders);
  g_hash_table_unref (self->tables);
  g_hash_table_unref (self->choices);
  g_string_chunk_free (self->demangled);
  g_free (self);
}

static const Table *
load (WeftSymbols *self, const char *path, gboolean may_be_listing)
{
  Table *table = g_hash_table_lookup (self->tables, path);

  if (table == NULL)
    g_hash_table_insert (self->tables, g_strdup (path), table = table_new (path, may_be_listing));
  return table;
}

/* Another build of the same program would give wrong names. */
static gboolean
fits (const Table *table, const WeftMapping *mapping)
{
  return table->symbols->len > 0
         && (table->build_id == NULL || mapping->build_id == NULL
             || g_bytes_equal (table->build_id, mapping->build_id));
}

static const Table *
choose_table (WeftSymbols *self, const WeftMapping *mapping)
{
  g_autofree char *program = g_path_get_basename (mapping->path);
  g_autofree char *listing = g_strconcat (program, ".nm", NULL);
  gboolean is_library = strstr (program, ".so") != NULL;
  const char *candidates[] = { listing, program, mapping->path };
  const Table *table;

  for (guint i = 0; i < self->files->len; i++)
    {
      g_autofree char *name = g_path_get_basename (g_ptr_array_index (self->files, i));

      table = load (self, g_ptr_array_index (self->files, i), TRUE);
      if (fits (table, mapping)
          && (g_str_equal (name, program) || g_str_equal (name, listing)
              || (table->build_id != NULL && mapping->build_id != NULL)
              || (self->files->len == 1 && !is_library && strstr (name, ".so") == NULL)))
        return table;
    }
  for (guint i = 0; i < self->folders->len; i++)
    for (guint j = 0; j < G_N_ELEMENTS (candidates); j++)
      {
        g_autofree char *path =
            g_build_filename (g_ptr_array_index (self->folders, i), candidates[j], NULL);

        if (fits (table = load (self, path, j < 2), mapping))
          return table;
      }
  return g_path_is_absolute (mapping->path)
                 && fits (table = load (self, mapping->path, FALSE), mapping)
             ? table
             : NULL;
}

typedef char *(*DemangleFunc) (const char *name, char *buffer, size_t *length, int *status);

/* The C++ runtime is used where it is installed, and is not needed otherwise. */
static gpointer
find_demangler (gpointer data)
{
  GModule *module = g_module_open ("libstdc++.so.6", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gpointer func = NULL;

  return module != NULL && g_module_symbol (module, "__cxa_demangle", &func) ? func : NULL;
}

static const char *
demangle (WeftSymbols *self, const char *name)
{
  static GOnce once = G_ONCE_INIT;
  DemangleFunc func = name != NULL && g_str_has_prefix (name, "_Z")
                          ? (DemangleFunc) g_once (&once, find_demangler, NULL)
                          : NULL;
  int status;
  g_autofree char *plain = func != NULL ? func (name, NULL, NULL, &status) : NULL;

  return plain != NULL ? g_string_chunk_insert_const (self->demangled, plain) : name;
}

const char *
weft_symbols_find (WeftSymbols *self,
                   const WeftMapping *mapping,
                   const char *program,
                   guint64 address)
{
  WeftMapping fixed = { .path =
                            (char *) (program != NULL && program[0] != '\0' ? program : "a.out") };
  g_autofree char *key = NULL;
  gpointer table;

  mapping = mapping != NULL ? mapping : &fixed;
  key = g_strdup_printf ("%x/%s", mapping->build_id != NULL ? g_bytes_hash (mapping->build_id) : 0,
                         mapping->path);
  if (!g_hash_table_lookup_extended (self->choices, key, NULL, &table))
    g_hash_table_insert (self->choices, g_steal_pointer (&key),
                         table = (gpointer) choose_table (self, mapping));
  return table != NULL ? demangle (
             self, table_find (table, mapping->is_pic ? address - mapping->base : address))
                       : NULL;
}
