/* Which of the files that are at hand names the addresses of a program. */
#include <glib/gi18n-lib.h>

#include "core/symbols/weft-symbols-private.h"

const char *
weft_symbols_say (WeftSymbols *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *valid = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  valid = g_utf8_make_valid (text, -1);
  return g_string_chunk_insert_const (self->strings, valid);
}

static WeftSymbolFile *
load (WeftSymbols *self, const char *path, gboolean may_be_listing)
{
  WeftSymbolFile *file = g_hash_table_lookup (self->files, path);

  if (file == NULL)
    {
      file = weft_symbol_file_new (path, may_be_listing);
      g_hash_table_insert (self->files, file->path, file);
    }
  return file;
}

/* Takes a file that is meant for the program, unless it would give wrong names. */
static gboolean
offer (WeftSymbols *self, WeftSymbolChoice *choice, WeftSymbolPlace *place, WeftSymbolFile *file)
{
  const WeftMapping *mapping = &choice->mapping;
  const char *refusal;

  if (!file->has_functions)
    return FALSE;
  if (file->is_blanked)
    refusal = weft_symbols_say (
        self, _ ("%s was passed over, as all its addresses are 0. Copy it as root."), file->path);
  else if (file->build_id != NULL && mapping->build_id != NULL
           && !g_bytes_equal (file->build_id, mapping->build_id))
    refusal = weft_symbols_say (
        self,
        _ ("%s was passed over, as it is another build than the one that was traced. "
           "Supply that one."),
        file->path);
  else
    {
      choice->file = file;
      choice->place = place;
      return TRUE;
    }
  if (choice->refusal == NULL)
    choice->refusal = refusal;
  if (place != NULL)
    place->refusal = refusal;
  return FALSE;
}

static guint
count_programs (WeftSymbols *self)
{
  guint count = 0;

  for (guint i = 0; i < self->places->len; i++)
    {
      const WeftSymbolPlace *place = g_ptr_array_index (self->places, i);

      count += !place->is_folder && !load (self, place->path, TRUE)->is_kernel;
    }
  return count;
}

static gboolean
is_meant_for (WeftSymbols *self,
              WeftSymbolChoice *choice,
              WeftSymbolPlace *place,
              const WeftSymbolFile *file)
{
  const WeftMapping *mapping = &choice->mapping;
  g_autofree char *program = g_path_get_basename (mapping->path);
  g_autofree char *listing = g_strconcat (program, ".nm", NULL);
  g_autofree char *name = g_path_get_basename (file->path);

  if (weft_mapping_is_kernel (mapping))
    return file->is_kernel;
  if (g_str_equal (name, program) || g_str_equal (name, listing)
      || (file->build_id != NULL && mapping->build_id != NULL
          && g_bytes_equal (file->build_id, mapping->build_id)))
    return place->is_claimed = TRUE;
  /* The user's only file may have been renamed, unless a program of its name was loaded. Without a
   * path, all that is known is a thread's name, which need not be its program's. */
  choice->is_guess = g_path_is_absolute (mapping->path);
  return !file->is_kernel && !mapping->is_seen_by_kernel && count_programs (self) == 1
         && !(choice->is_guess && place->is_claimed) && strstr (program, ".so") == NULL
         && strstr (name, ".so") == NULL;
}

static gboolean
offer_folder (WeftSymbols *self, WeftSymbolChoice *choice, WeftSymbolPlace *place)
{
  static const char *const for_kernel[] = { "kallsyms",    "kallsyms.txt",
                                            "kallsyms.gz", "kallsyms.bz2",
                                            "kallsyms.xz", "kallsyms.zst",
                                            "vmlinux",     NULL };
  g_autofree char *program = g_path_get_basename (choice->mapping.path);
  g_autofree char *listing = g_strconcat (program, ".nm", NULL);
  const char *const for_program[] = { listing, program, choice->mapping.path, NULL };
  const char *const *names = weft_mapping_is_kernel (&choice->mapping) ? for_kernel : for_program;

  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autofree char *path = g_build_filename (place->path, names[i], NULL);

      if (offer (self, choice, place, load (self, path, names[i] != choice->mapping.path)))
        return TRUE;
    }
  return FALSE;
}

static void
make_choice (WeftSymbols *self, WeftSymbolChoice *choice)
{
  const WeftMapping *mapping = &choice->mapping;

  for (guint i = 0; i < self->places->len; i++)
    {
      WeftSymbolPlace *place = g_ptr_array_index (self->places, i);
      WeftSymbolFile *file = place->is_folder ? NULL : load (self, place->path, TRUE);

      if (file != NULL && is_meant_for (self, choice, place, file)
          && offer (self, choice, place, file))
        return;
      choice->is_guess = FALSE;
    }
  for (guint i = 0; i < self->places->len; i++)
    {
      WeftSymbolPlace *place = g_ptr_array_index (self->places, i);

      if (place->is_folder && (place->machine < 0 || place->machine == (int) choice->machine)
          && offer_folder (self, choice, place))
        return;
    }
  /* Another machine has other libraries under the same paths. */
  if (g_path_is_absolute (mapping->path)
      && (mapping->build_id != NULL || self->is_from_this_host
          || (self->names_no_host && !mapping->is_seen_by_kernel)))
    offer (self, choice, NULL, load (self, mapping->path, FALSE));
}

const WeftSymbolChoice *
weft_symbols_choose (WeftSymbols *self, guint machine, const WeftMapping *mapping)
{
  WeftSymbolChoice *choice =
      g_hash_table_lookup (self->choices, &(WeftSymbolChoice){ *mapping, machine });

  if (choice != NULL && choice->is_guess && choice->place->is_claimed)
    {
      *choice = (WeftSymbolChoice){ choice->mapping, machine };
      make_choice (self, choice);
    }
  if (choice == NULL)
    {
      choice = g_new (WeftSymbolChoice, 1);
      *choice = (WeftSymbolChoice){ *mapping, machine };
      choice->mapping.path = g_strdup (mapping->path);
      choice->mapping.build_id = mapping->build_id != NULL ? g_bytes_ref (mapping->build_id) : NULL;
      g_hash_table_add (self->choices, choice);
      make_choice (self, choice);
    }
  return choice;
}
