#include "core/symbols/weft-symbol-file.h"

#include <archive.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <gmodule.h>

#include "core/base/weft-bisect.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text-file.h"

#define BLOCK_BYTES 65536
/* A listing has no sizes, and the kernel's has gaps where modules were loaded after the copy. */
#define MAX_KERNEL_FUNCTION_BYTES 65536

static gsize
count_underscores (const WeftSymbol *symbol)
{
  return symbol->name != NULL ? strspn (symbol->name, "_") : G_MAXSIZE;
}

/* The last at an address wins: a function over other symbols, and `read` over `__libc_read`. */
static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const WeftSymbol *x = a, *y = b;

  if (x->address != y->address)
    return x->address < y->address ? -1 : 1;
  return (count_underscores (x) < count_underscores (y))
         - (count_underscores (x) > count_underscores (y));
}

/* A function without a name only ends the one before it. */
static void
add_symbol (WeftSymbolFile *self, GArray *symbols, guint64 address, guint64 end, const char *name)
{
  WeftSymbol symbol = { address, end,
                        name != NULL ? g_string_chunk_insert (self->names, name) : NULL };

  g_array_append_val (symbols, symbol);
  if (name == NULL || symbols != self->functions)
    return;
  self->has_functions = TRUE;
  self->is_kernel |= address > G_MAXINT64 || g_str_equal (name, "start_kernel");
  self->is_blanked &= address == 0;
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
open_elf (WeftSymbolFile *self)
{
  static const Dwfl_Callbacks callbacks = { .find_elf = find_no_elf,
                                            .find_debuginfo = find_debug_file,
                                            .section_address = dwfl_offline_section_address };

  if (self->session == NULL && (self->session = dwfl_begin (&callbacks)) != NULL)
    {
      self->module = dwfl_report_elf (self->session, self->path, self->path, -1, 0, true);
      dwfl_report_end (self->session, NULL, NULL);
    }
  return self->module != NULL;
}

void
weft_symbol_file_close (WeftSymbolFile *self)
{
  g_clear_pointer (&self->session, dwfl_end);
  self->module = NULL;
}

static void
read_elf (WeftSymbolFile *self)
{
  const unsigned char *bytes;
  GElf_Addr address;
  int length = dwfl_module_build_id (self->module, &bytes, &address);
  Elf *elf = dwfl_module_getelf (self->module, &address);
  GElf_Phdr segment;
  GElf_Ehdr header;

  self->is_pic = gelf_getehdr (elf, &header) != NULL && header.e_type == ET_DYN;
  self->build_id = length > 0 ? g_bytes_new (bytes, length) : NULL;
  self->segments = g_array_new (FALSE, FALSE, sizeof segment);
  for (int i = 0; gelf_getphdr (elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD)
      g_array_append_val (self->segments, segment);

  for (int i = 1, n = dwfl_module_getsymtab (self->module); i < n; i++)
    {
      GElf_Sym entry;
      const char *name =
          dwfl_module_getsym_info (self->module, i, &entry, &address, NULL, NULL, NULL);

      if (name == NULL || entry.st_shndx == SHN_UNDEF)
        continue;
      if (g_str_equal (name, "_text"))
        self->kernel_start = address;
      if (GELF_ST_TYPE (entry.st_info) == STT_FUNC || GELF_ST_TYPE (entry.st_info) == STT_OBJECT)
        add_symbol (self,
                    GELF_ST_TYPE (entry.st_info) == STT_FUNC ? self->functions : self->variables,
                    address, address + MAX (entry.st_size, 1), name);
    }
}

/* Empty if it is cut short or too large. */
static GString *
read_text (const char *path)
{
  struct archive *archive = archive_read_new ();
  g_autoptr (GByteArray) bytes = g_byte_array_sized_new (BLOCK_BYTES);
  struct archive_entry *entry;
  guint8 block[BLOCK_BYTES];
  gssize got = -1;

  archive_read_support_filter_bzip2 (archive);
  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  archive_read_support_format_raw (archive);
  if (archive_read_open_filename (archive, path, BLOCK_BYTES) == ARCHIVE_OK
      && archive_read_next_header (archive, &entry) == ARCHIVE_OK)
    while ((got = archive_read_data (archive, block, sizeof block)) > 0
           && bytes->len < WEFT_MAX_METADATA_BYTES)
      g_byte_array_append (bytes, block, got);
  archive_read_free (archive);
  return got == 0 ? weft_text_decode (bytes->data, bytes->len) : g_string_new (NULL);
}

/* Lines are "ADDRESS [SIZE] TYPE NAME", and the kernel adds a tab and the module. */
static void
read_listing (WeftSymbolFile *self)
{
  g_autoptr (GString) text = read_text (self->path);
  char *rest = text->str, *line;

  while ((line = strsep (&rest, "\n")) != NULL)
    {
      char *at, *name;
      guint64 address = g_ascii_strtoull (line, &at, 16), end = 0;
      gboolean is_function;

      if (!g_ascii_isxdigit (line[0]) || at[0] != ' ' || at[1] == '\0')
        continue;
      if (at[2] != ' ')
        end = address + g_ascii_strtoull (at + 1, &at, 16);
      if (at[0] != ' ' || !g_ascii_isalpha (at[1]) || at[2] != ' ' || at[3] == '$')
        continue;
      name = g_strstrip (at + 3);
      name[strcspn (name, "\t")] = '\0';
      if (g_str_equal (name, "_text"))
        self->kernel_start = address;

      is_function = strchr ("TtWwi", at[1]) != NULL && !g_str_equal (name, "_etext")
                    && !g_str_equal (name, "_einittext");
      add_symbol (self, self->functions, address, end, is_function ? name : NULL);
      if (strchr ("BbDdVvu", at[1]) != NULL)
        add_symbol (self, self->variables, address, MAX (end, address + 1), name);
    }
}

WeftSymbolFile *
weft_symbol_file_new (const char *path, gboolean may_be_listing)
{
  WeftSymbolFile *self = g_new0 (WeftSymbolFile, 1);
  gboolean is_regular = g_file_test (path, G_FILE_TEST_IS_REGULAR);

  self->path = g_strdup (path);
  self->functions = g_array_new (FALSE, FALSE, sizeof (WeftSymbol));
  self->variables = g_array_new (FALSE, FALSE, sizeof (WeftSymbol));
  self->names = g_string_chunk_new (4096);
  self->is_blanked = TRUE;
  if (is_regular && open_elf (self))
    read_elf (self);
  else if (is_regular && may_be_listing)
    read_listing (self);
  weft_symbol_file_close (self);
  self->is_blanked &= self->has_functions && self->segments == NULL;
  g_array_sort (self->functions, compare_symbols);
  g_array_sort (self->variables, compare_symbols);
  return self;
}

void
weft_symbol_file_free (WeftSymbolFile *self)
{
  weft_symbol_file_close (self);
  g_clear_pointer (&self->build_id, g_bytes_unref);
  g_clear_pointer (&self->segments, g_array_unref);
  g_array_unref (self->functions);
  g_array_unref (self->variables);
  g_string_chunk_free (self->names);
  g_free (self->path);
  g_free (self);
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

static void
demangle (WeftSymbolFile *self, WeftSymbol *symbol)
{
  static GOnce once = G_ONCE_INIT;
  DemangleFunc func = g_str_has_prefix (symbol->name, "_Z")
                          ? (DemangleFunc) g_once (&once, find_demangler, NULL)
                          : NULL;
  int status;
  g_autofree char *plain = func != NULL ? func (symbol->name, NULL, NULL, &status) : NULL;
  g_autofree char *valid = g_utf8_make_valid (plain != NULL ? plain : symbol->name, -1);

  symbol->name = g_string_chunk_insert (self->names, valid);
  symbol->is_demangled = TRUE;
}

static const WeftSymbol *
find (WeftSymbolFile *self, GArray *symbols, guint64 address)
{
  guint low =
      WEFT_BISECT (symbols->len, at, g_array_index (symbols, WeftSymbol, at).address <= address);
  WeftSymbol *symbol = low > 0 ? &g_array_index (symbols, WeftSymbol, low - 1) : NULL;
  /* A function's own address may have its lowest bit set, to mark Thumb code. */
  guint64 reach = low == symbols->len ? 1
                  : self->is_kernel   ? MAX_KERNEL_FUNCTION_BYTES
                                      : G_MAXUINT64;

  if (symbol == NULL || symbol->name == NULL
      || (symbol->end != 0 ? address >= symbol->end : address - symbol->address > reach))
    return NULL;
  if (!symbol->is_demangled)
    demangle (self, symbol);
  return symbol;
}

const WeftSymbol *
weft_symbol_file_find_function (WeftSymbolFile *self, guint64 address)
{
  return find (self, self->functions, address);
}

const WeftSymbol *
weft_symbol_file_find_variable (WeftSymbolFile *self, guint64 address)
{
  return find (self, self->variables, address);
}

char *
weft_symbol_file_dup_line (WeftSymbolFile *self, guint64 address)
{
  Dwfl_Line *line =
      self->segments != NULL && open_elf (self) ? dwfl_module_getsrc (self->module, address) : NULL;
  int number = 0;
  const char *path = line != NULL ? dwfl_lineinfo (line, NULL, &number, NULL, NULL, NULL) : NULL;
  g_autofree char *name = path != NULL ? g_filename_display_basename (path) : NULL;

  return name != NULL && number > 0 ? g_strdup_printf ("%s:%d", name, number) : NULL;
}

guint64
weft_symbol_file_place_offset (const WeftSymbolFile *self, guint64 offset, guint64 loaded)
{
  /* A listing does not tell. Linkers mostly put code at its offset, unless its address is fixed. */
  if (self->segments == NULL)
    return loaded <= g_array_index (self->functions, WeftSymbol, self->functions->len - 1).address
               ? loaded
               : offset;

  for (guint i = 0; i < self->segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (self->segments, GElf_Phdr, i);

      if (offset - segment->p_offset < segment->p_filesz)
        return offset - segment->p_offset + segment->p_vaddr;
    }
  return G_MAXUINT64;
}
