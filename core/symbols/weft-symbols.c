/* Turns an address in memory into one in the chosen file, and says why where that fails. */
#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/symbols/weft-symbols-private.h"
#include "core/trace/weft-info.h"

#define MAX_OPEN_FILES 32

typedef struct
{
  WeftSymbolFile *file;
  guint64 address;
} Origin;

gboolean
weft_symbols_check_path (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (WeftSymbolFile) file = weft_symbol_file_new (path, TRUE);

  if (file->has_functions || g_file_test (path, G_FILE_TEST_IS_DIR))
    return TRUE;
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
               g_file_test (path, G_FILE_TEST_EXISTS)
                   ? _ ("%s is neither a program with symbols nor a listing from nm")
                   : _ ("%s does not exist"),
               name);
  return FALSE;
}

static void
free_place (gpointer data)
{
  g_free (((WeftSymbolPlace *) data)->path);
  g_free (data);
}

static guint
hash_choice (gconstpointer data)
{
  return g_str_hash (((const WeftMapping *) data)->path);
}

static gboolean
choices_equal (gconstpointer a, gconstpointer b)
{
  const WeftMapping *x = a, *y = b;

  return g_str_equal (x->path, y->path) && x->is_seen_by_kernel == y->is_seen_by_kernel
         && ((const WeftSymbolChoice *) a)->machine == ((const WeftSymbolChoice *) b)->machine
         && (x->build_id != NULL && y->build_id != NULL ? g_bytes_equal (x->build_id, y->build_id)
                                                        : x->build_id == y->build_id);
}

static void
free_choice (gpointer data)
{
  WeftSymbolChoice *choice = data;

  g_clear_pointer (&choice->mapping.build_id, g_bytes_unref);
  g_free (choice->mapping.path);
  g_free (choice);
}

static WeftSymbolPlace *
new_place (const char *path, gboolean is_from_user)
{
  return g_memdup2 (&(WeftSymbolPlace){ g_strdup (path), !is_from_user, is_from_user, -1 },
                    sizeof (WeftSymbolPlace));
}

WeftSymbols *
weft_symbols_new (WeftTrace *trace, const char *const *paths)
{
  g_return_val_if_fail (trace != NULL, NULL);

  WeftSymbols *self = g_new0 (WeftSymbols, 1);

  self->trace = weft_trace_ref (trace);
  self->added = g_async_queue_new_full (free_place);
  self->is_from_this_host =
      trace->machines->len == 1 && g_str_equal (trace->machines->pdata[0], g_get_host_name ());
  self->names_no_host = trace->machines->len == 1 && g_str_equal (trace->machines->pdata[0], "");
  g_mutex_init (&self->mutex);
  self->places = g_ptr_array_new_with_free_func (free_place);
  self->files =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) weft_symbol_file_free);
  self->choices = g_hash_table_new_full (hash_choice, choices_equal, free_choice, NULL);
  self->origins =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  self->strings = g_string_chunk_new (1024);
  for (guint i = 0; i < trace->sources->len; i++)
    self->is_from_lttng_ust |=
        g_strcmp0 (weft_schema_get_env (weft_trace_source (trace, i)->schema, "tracer_name"),
                   "lttng-ust")
        == 0;
  for (guint i = paths != NULL ? g_strv_length ((char **) paths) : 0; i-- > 0;)
    weft_symbols_add_path (self, paths[i]);
  return self;
}

void
weft_symbols_free (WeftSymbols *self)
{
  g_clear_pointer (&self->trace, weft_trace_unref);
  g_async_queue_unref (self->added);
  g_mutex_clear (&self->mutex);
  g_ptr_array_unref (self->places);
  g_hash_table_unref (self->choices);
  g_hash_table_unref (self->origins);
  g_hash_table_unref (self->files);
  g_queue_clear (&self->open);
  g_string_chunk_free (self->strings);
  g_free (self);
}

void
weft_symbols_add_path (WeftSymbols *self, const char *path)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (path != NULL);

  g_async_queue_push (self->added, new_place (path, TRUE));
}

/* An `info` folder serves the one host whose traces lie beside it, or else all. */
static WeftSymbolPlace *
new_info_place (const WeftTrace *trace, const char *path)
{
  WeftSymbolPlace *place = new_place (path, FALSE);
  g_autofree char *owner = g_canonicalize_filename ("../..", path);
  g_autofree char *within = g_strconcat (owner, "/", NULL);

  for (guint i = 0; g_str_has_suffix (path, "/info/symbols") && i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      const char *folder = source->folders->len > 0 ? source->folders->pdata[0] : "";

      if (!g_str_equal (folder, owner) && !g_str_has_prefix (folder, within))
        continue;
      if (place->machine >= 0 && place->machine != (int) source->machine)
        {
          place->machine = -1;
          break;
        }
      place->machine = (int) source->machine;
    }
  return place;
}

static GMutexLocker *
lock (WeftSymbols *self)
{
  GMutexLocker *locker = g_mutex_locker_new (&self->mutex);
  g_autoptr (WeftTrace) trace = g_steal_pointer (&self->trace);
  g_auto (GStrv) folders = trace != NULL ? weft_info_list_paths (trace, "symbols") : NULL;
  WeftSymbolPlace *place;

  for (guint i = 0; folders != NULL && folders[i] != NULL; i++)
    g_ptr_array_add (self->places, new_info_place (trace, folders[i]));
  while ((place = g_async_queue_try_pop (self->added)) != NULL)
    {
      place->is_folder |= g_file_test (place->path, G_FILE_TEST_IS_DIR);
      g_ptr_array_insert (self->places, 0, place);
      g_hash_table_remove_all (self->choices);
      g_hash_table_remove_all (self->origins);
    }
  return locker;
}

static gboolean
is_placed (const WeftMapping *mapping)
{
  return mapping != NULL && (mapping->size > 0 || mapping->base > 0);
}

/* Each boot moves the kernel as a whole, and its modules one by one. */
static guint64
place_in_kernel (const WeftSymbolFile *file, const WeftMapping *kernel, guint64 address)
{
  if (file->kernel_start == 0 || file->kernel_start == kernel->base
      || !g_str_has_suffix (kernel->path, "]_text"))
    return address;
  return address - kernel->base < kernel->size ? address - kernel->base + file->kernel_start : 0;
}

/* Turns `address` into the one that it has in the chosen file, if there is one. */
static const WeftSymbolChoice *
locate (WeftSymbols *self,
        guint machine,
        const WeftMapping *mapping,
        const char *program,
        guint64 *address)
{
  static const WeftMapping kernel = { WEFT_KERNEL_PATH };
  WeftMapping fixed = mapping != NULL ? *mapping : (WeftMapping){ (char *) program };
  const WeftSymbolChoice *choice;

  if (!is_placed (mapping))
    {
      /* Only its listing tells where a kernel of 32 bits begins. */
      if (*address > G_MAXINT64
          || (*address > G_MAXINT32 && *address <= G_MAXUINT32
              && (choice = weft_symbols_choose (self, machine, &kernel))->file != NULL
              && weft_symbol_file_find_function (choice->file, *address) != NULL))
        return weft_symbols_choose (self, machine, &kernel);
      if (fixed.path == NULL || fixed.path[0] == '\0')
        fixed.path = "a.out";
      choice = weft_symbols_choose (self, machine, &fixed);
      /* Such a program is never where it was linked, so that a match would be by chance. */
      if (choice->file != NULL && choice->file->is_pic)
        *address = G_MAXINT64;
      return choice;
    }

  choice = weft_symbols_choose (self, machine, mapping);
  if (choice->file == NULL)
    return choice;
  if (weft_mapping_is_kernel (mapping))
    *address = place_in_kernel (choice->file, mapping, *address);
  else if (mapping->is_seen_by_kernel)
    *address = weft_symbol_file_place_offset (choice->file,
                                              *address - mapping->base + mapping->offset, *address);
  else if (mapping->is_pic)
    *address -= mapping->base;
  return choice;
}

static void
remember (WeftSymbols *self, WeftSymbolFile *file, const WeftSymbol *symbol)
{
  GArray *origins = g_hash_table_lookup (self->origins, symbol->name);
  Origin origin = { file, symbol->address };

  if (origins == NULL)
    g_hash_table_insert (self->origins, (char *) symbol->name,
                         origins = g_array_new (FALSE, FALSE, sizeof origin));
  for (guint i = 0; i < origins->len; i++)
    if (g_array_index (origins, Origin, i).file == file
        && g_array_index (origins, Origin, i).address == symbol->address)
      return;
  g_array_append_val (origins, origin);
}

static const char *
explain (WeftSymbols *self, const WeftSymbolChoice *choice, const WeftMapping *mapping);

/* Keeps what weft_symbols_list_passed_over() needs. */
static void
give_credit (WeftSymbols *self,
             const WeftSymbolChoice *choice,
             const WeftMapping *mapping,
             gboolean served)
{
  if (choice->place != NULL && served)
    choice->place->has_served = TRUE;
  else if (choice->place != NULL && choice->place->refusal == NULL)
    choice->place->refusal = explain (self, choice, mapping);
}

const char *
weft_symbols_find (WeftSymbols *self,
                   guint machine,
                   const WeftMapping *mapping,
                   const char *program,
                   guint64 address)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);
  const WeftSymbolChoice *choice = locate (self, machine, mapping, program, &address);
  const WeftSymbol *symbol =
      choice->file != NULL ? weft_symbol_file_find_function (choice->file, address) : NULL;

  give_credit (self, choice, mapping, symbol != NULL);
  if (symbol == NULL)
    return NULL;
  remember (self, choice->file, symbol);
  return symbol->name;
}

char *
weft_symbols_dup_variable (WeftSymbols *self,
                           guint machine,
                           const WeftMapping *mapping,
                           const char *program,
                           guint64 address)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);
  const WeftSymbolChoice *choice = locate (self, machine, mapping, program, &address);
  const WeftSymbol *symbol =
      choice->file != NULL ? weft_symbol_file_find_variable (choice->file, address) : NULL;

  if (symbol == NULL)
    return NULL;
  give_credit (self, choice, mapping, TRUE);
  return address == symbol->address ? g_strdup (symbol->name)
                                    : g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", symbol->name,
                                                       address - symbol->address);
}

static char *
read_line (WeftSymbols *self, WeftSymbolFile *file, guint64 address)
{
  g_queue_remove (&self->open, file);
  g_queue_push_head (&self->open, file);
  if (self->open.length > MAX_OPEN_FILES)
    weft_symbol_file_close (g_queue_pop_tail (&self->open));
  return weft_symbol_file_dup_line (file, address);
}

const char *
weft_symbols_find_line (WeftSymbols *self,
                        guint machine,
                        const WeftMapping *mapping,
                        const char *program,
                        guint64 address)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);
  const WeftSymbolChoice *choice = locate (self, machine, mapping, program, &address);
  g_autofree char *line = choice->file != NULL ? read_line (self, choice->file, address) : NULL;

  return line != NULL ? g_string_chunk_insert_const (self->strings, line) : NULL;
}

char *
weft_symbols_dup_source (WeftSymbols *self, const char *function)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (function != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);
  const GArray *origins = g_hash_table_lookup (self->origins, function);
  g_autofree char *source = NULL;

  for (guint i = 0; origins != NULL && i < origins->len; i++)
    {
      const Origin *origin = &g_array_index (origins, Origin, i);
      g_autofree char *line = read_line (self, origin->file, origin->address);

      if (i == 0)
        source = g_steal_pointer (&line);
      else if (g_strcmp0 (source, line) != 0)
        return NULL;
    }
  return g_steal_pointer (&source);
}

static const char *
explain (WeftSymbols *self, const WeftSymbolChoice *choice, const WeftMapping *mapping)
{
  g_autofree char *program = g_path_get_basename (choice->mapping.path);

  if (choice->file == NULL && choice->refusal != NULL)
    return choice->refusal;
  if (weft_mapping_is_kernel (&choice->mapping))
    return choice->file == NULL
               ? _ ("To name the kernel’s functions, supply as symbols a copy of /proc/kallsyms, "
                    "made by root before the traced machine restarts.")
               : weft_symbols_say (
                   self,
                   _ ("%s lacks some of the kernel’s addresses. It must be from the same boot, "
                      "with the same modules."),
                   choice->file->path);
  /* Such as [vdso], or code that a JIT made. */
  if (is_placed (mapping) && (mapping->path[0] == '[' || g_str_has_prefix (mapping->path, "//")))
    return NULL;
  if (is_placed (mapping))
    return choice->file == NULL
               ? weft_symbols_say (self, _ ("To name the functions of %s, supply it as symbols."),
                                   program)
               : weft_symbols_say (
                   self, _ ("%s lacks some of the functions. Supply the same build, not stripped."),
                   choice->file->path);
  if (choice->mapping.is_seen_by_kernel)
    return _ ("The trace does not say where some programs were loaded, so that only those linked "
              "with -no-pie can be named from their symbols.");
  if (!self->is_from_lttng_ust)
    return choice->file == NULL
               ? _ ("To name the functions, supply the program as symbols.")
               : weft_symbols_say (
                   self, _ ("%s lacks some of the functions. Supply the same build, not stripped."),
                   choice->file->path);
  if (choice->file != NULL)
    return weft_symbols_say (
        self,
        _ ("%s does not have some addresses, and the trace does not say where the program "
           "was loaded. Record with: lttng enable-event -u 'lttng_ust_statedump:*'"),
        choice->file->path);
  return _ ("To name the functions, supply the program as symbols. Unless it is linked with "
            "-no-pie, also record with: lttng enable-event -u 'lttng_ust_statedump:*'");
}

const char *
weft_symbols_explain (WeftSymbols *self,
                      guint machine,
                      const WeftMapping *mapping,
                      const char *program,
                      guint64 address)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);

  return explain (self, locate (self, machine, mapping, program, &address), mapping);
}

GStrv
weft_symbols_list_passed_over (WeftSymbols *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();

  for (guint i = 0; i < self->places->len; i++)
    {
      const WeftSymbolPlace *place = g_ptr_array_index (self->places, i);

      if (place->is_from_user && !place->has_served)
        g_strv_builder_add (
            list, place->refusal != NULL
                      ? place->refusal
                      : weft_symbols_say (
                          self,
                          _ ("%s was passed over, as it is for none of these addresses. A file "
                             "is matched by its build id, or by the program’s name."),
                          place->path));
    }
  return g_strv_builder_end (list);
}
