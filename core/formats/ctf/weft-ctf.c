/* Loads all CTF folders at once: their metadata, then their files, each step in parallel. */
#include "core/formats/ctf/weft-ctf.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "core/base/weft-limits.h"
#include "core/base/weft-parallel.h"
#include "core/formats/ctf/weft-ctf-carry-over.h"
#include "core/formats/ctf/weft-ctf-file.h"
#include "core/formats/ctf/weft-ctf-same-trace.h"
#include "core/formats/ctf/weft-ctf-streams.h"
#include "core/formats/weft-offset.h"

/* Folders whose metadata allows them to be one trace. */
typedef struct
{
  WeftSchema *schema; /* the fullest */
  WeftSource *source;
  GPtrArray *folders;
} Family;

typedef struct
{
  const char *path;
  WeftCtfDescription *description; /* shared among folders with the same text */
  gboolean parses;                 /* whether it falls to this folder to parse it */
  Family *family;                  /* NULL if it is unusable */
  GPtrArray *paths;                /* of its data files */
  GPtrArray *scans;
} Folder;

typedef struct
{
  Folder *folder;
  const char *path;
  WeftCtfScan *scan;
} DataFile;

typedef struct
{
  WeftLoader *loader;
  Folder *folders;
  guint n_folders;
  GPtrArray *families;
  GArray *files;
  GPtrArray *streams;
  GHashTable *reported; /* descriptions */
  WeftCtfCarryOver *carry_over;
  const WeftCtfCarryOver *earlier; /* or NULL */
} Load;

static gboolean
probe (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, WEFT_CTF_METADATA_NAME, NULL);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(const char *const *) a, *(const char *const *) b);
}

static void
list_data_files (Folder *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder->path, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder->path, name, NULL);

      if (name[0] != '.' && strcmp (name, WEFT_CTF_METADATA_NAME) != 0
          && g_file_test (path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add (folder->paths, g_steal_pointer (&path));
    }
  g_ptr_array_sort (folder->paths, compare_paths);
}

static gboolean
may_go_on (const Load *self, const Folder *folder)
{
  return !g_cancellable_set_error_if_cancelled (self->loader->cancellable,
                                                &folder->description->metadata->error);
}

static void
read_folder (guint index, gpointer data)
{
  Load *self = data;
  Folder *folder = &self->folders[index];
  g_autofree char *path = g_build_filename (folder->path, WEFT_CTF_METADATA_NAME, NULL);
  g_autofree char *name = weft_loader_display_name (self->loader, path);

  folder->description = weft_ctf_description_new (name, self->loader->options->growing);
  if (may_go_on (self, folder) && weft_ctf_metadata_read (folder->description->metadata, path))
    list_data_files (folder);
}

static guint
hash_text (gconstpointer metadata)
{
  const GString *text = ((const WeftCtfMetadata *) metadata)->text;
  /* The UUID is near the start. */
  g_autoptr (GBytes) start = g_bytes_new_static (text->str, MIN (text->len, 4096));

  return g_bytes_hash (start) + (guint) text->len;
}

static gboolean
texts_equal (gconstpointer a, gconstpointer b)
{
  const WeftCtfMetadata *first = a, *second = b;

  return first->growing == second->growing && first->packet_byte_order == second->packet_byte_order
         && first->text->len == second->text->len
         && memcmp (first->text->str, second->text->str, first->text->len) == 0;
}

static void
share_descriptions (Load *self)
{
  g_autoptr (GHashTable) by_text = g_hash_table_new (hash_text, texts_equal);

  for (guint i = 0; self->earlier != NULL && i < self->earlier->descriptions->len; i++)
    {
      WeftCtfDescription *description = g_ptr_array_index (self->earlier->descriptions, i);

      g_hash_table_insert (by_text, description->metadata, description);
    }

  for (Folder *folder = self->folders; folder < self->folders + self->n_folders; folder++)
    {
      WeftCtfDescription *own = folder->description, *twin;

      if (own->metadata->error != NULL)
        continue;

      twin = g_hash_table_lookup (by_text, own->metadata);
      if ((folder->parses = twin == NULL))
        g_hash_table_insert (by_text, own->metadata, own);
      else
        {
          folder->description = weft_ctf_description_ref (twin);
          weft_ctf_description_unref (own);
        }
    }
}

static void
parse_folder (guint index, gpointer data)
{
  Load *self = data;
  Folder *folder = &self->folders[index];

  if (folder->parses && may_go_on (self, folder))
    folder->description->schema = weft_ctf_metadata_parse (folder->description->metadata);
}

static void
family_free (gpointer data)
{
  Family *family = data;

  g_ptr_array_unref (family->folders);
  g_free (family);
}

static Family *
find_family (Load *self, const Folder *folder)
{
  WeftSchema *schema = folder->description->schema;
  Family *family;

  for (guint i = self->families->len; schema->has_uuid && i-- > 0;)
    {
      family = g_ptr_array_index (self->families, i);
      if (weft_offsets_divide (self->loader->options, self->loader->trace, folder->path,
                               ((const Folder *) g_ptr_array_index (family->folders, 0))->path))
        continue;
      if (weft_ctf_schema_extends (family->schema, schema))
        return family;
      if (weft_ctf_schema_extends (schema, family->schema))
        {
          family->schema = schema;
          return family;
        }
    }

  family = g_new0 (Family, 1);
  family->schema = schema;
  family->folders = g_ptr_array_new ();
  g_ptr_array_add (self->families, family);
  return family;
}

static void
enrol_folder (Load *self, Folder *folder)
{
  const WeftCtfMetadata *metadata = folder->description->metadata;
  g_autoptr (GError) error = NULL;

  if (metadata->error != NULL)
    {
      /* A tracer creates the file before it writes it. */
      if (!metadata->growing || !metadata->is_unfinished || self->earlier == NULL)
        weft_loader_fail (self->loader, folder->path, metadata->error);
      return;
    }
  if (self->files->len + folder->paths->len > WEFT_MAX_STREAMS)
    {
      g_set_error (&error, WEFT_ERROR, WEFT_ERROR_LIMIT,
                   _ ("The traces exceed the limit of %d stream files"), WEFT_MAX_STREAMS);
      weft_loader_fail (self->loader, folder->path, error);
      return;
    }

  if (g_hash_table_add (self->reported, folder->description))
    weft_diagnostics_append_all (self->loader->diagnostics, folder->description->diagnostics);

  g_ptr_array_add (self->carry_over->descriptions, weft_ctf_description_ref (folder->description));

  folder->family = find_family (self, folder);
  g_ptr_array_add (folder->family->folders, folder);
  for (guint i = 0; i < folder->paths->len; i++)
    g_array_append_vals (self->files, &(DataFile){ folder, g_ptr_array_index (folder->paths, i) },
                         1);
}

static void
scan_file (guint index, gpointer data)
{
  Load *self = data;
  DataFile *item = &g_array_index (self->files, DataFile, index);
  WeftFile *file = weft_loader_open_file (self->loader, item->path);

  if (file != NULL)
    item->scan = weft_ctf_file_scan (
        self->loader, item->folder->family->source, file,
        self->earlier != NULL ? g_hash_table_lookup (self->earlier->scans, item->path) : NULL);
}

static void
scan_files (Load *self)
{
  for (guint i = 0; i < self->families->len; i++)
    {
      Family *family = g_ptr_array_index (self->families, i);
      const Folder *first = g_ptr_array_index (family->folders, 0);

      family->source = weft_loader_add_source (self->loader, family->schema, first->path);
    }

  weft_parallel_for (self->files->len, self->loader->options->jobs, scan_file, self);
  for (guint i = 0; i < self->files->len; i++)
    {
      DataFile *item = &g_array_index (self->files, DataFile, i);

      if (item->scan != NULL)
        {
          weft_diagnostics_append_all (self->loader->diagnostics, item->scan->diagnostics);
          g_ptr_array_add (item->folder->scans, item->scan);
          g_hash_table_insert (self->carry_over->scans, item->scan->file->path, item->scan);
        }
    }
}

/* A folder whose packets contradict the family's is another recording, and a source of its own. */
static void
join_family (Load *self, const Family *family)
{
  g_autoptr (GPtrArray) recordings =
      g_ptr_array_new_with_free_func ((GDestroyNotify) weft_ctf_streams_free);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();

  for (guint i = 0; i < family->folders->len; i++)
    {
      const Folder *folder = g_ptr_array_index (family->folders, i);
      guint n = 0;

      while (n < recordings->len
             && !weft_ctf_streams_accept (g_ptr_array_index (recordings, n), folder->scans))
        n++;
      if (n < recordings->len)
        g_ptr_array_add (((WeftSource *) g_ptr_array_index (sources, n))->folders,
                         g_strdup (folder->path));
      else
        {
          g_ptr_array_add (sources, n == 0 ? family->source
                                           : weft_loader_add_source (self->loader, family->schema,
                                                                     folder->path));
          g_ptr_array_add (recordings, weft_ctf_streams_new (g_ptr_array_index (sources, n)));
        }
      weft_ctf_streams_add (g_ptr_array_index (recordings, n), folder->scans);
    }

  for (guint i = 0; i < recordings->len; i++)
    weft_ctf_streams_finish (g_ptr_array_index (recordings, i), self->loader->diagnostics,
                             self->streams);
}

static void
folder_clear (Folder *folder)
{
  weft_ctf_description_unref (folder->description);
  g_ptr_array_unref (folder->paths);
  g_ptr_array_unref (folder->scans);
}

static void
load (WeftLoader *loader, GPtrArray *paths)
{
  g_autofree Folder *folders = g_new0 (Folder, paths->len);
  g_autoptr (GPtrArray) families = g_ptr_array_new_with_free_func (family_free);
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (DataFile));
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();
  g_autoptr (GHashTable) reported = g_hash_table_new (NULL, NULL);
  g_autoptr (WeftCtfCarryOver) carry_over = weft_ctf_carry_over_new ();
  Load self = { loader,
                folders,
                paths->len,
                families,
                files,
                streams,
                reported,
                carry_over,
                loader->options->previous != NULL ? loader->options->previous->carry_over : NULL };

  for (guint i = 0; i < paths->len; i++)
    folders[i] = (Folder){ .path = g_ptr_array_index (paths, i),
                           .paths = g_ptr_array_new_with_free_func (g_free),
                           .scans = g_ptr_array_new () };

  weft_parallel_for (paths->len, loader->options->jobs, read_folder, &self);
  share_descriptions (&self);
  weft_parallel_for (paths->len, loader->options->jobs, parse_folder, &self);
  for (guint i = 0; i < paths->len; i++)
    enrol_folder (&self, &folders[i]);

  scan_files (&self);
  for (guint i = 0; i < families->len; i++)
    join_family (&self, g_ptr_array_index (families, i));

  for (guint i = 0; i < streams->len; i++)
    weft_loader_add_stream (loader, g_ptr_array_index (streams, i));
  if (loader->options->growing)
    weft_loader_carry_over (loader, g_steal_pointer (&carry_over),
                            (GDestroyNotify) weft_ctf_carry_over_unref);

  for (guint i = 0; i < paths->len; i++)
    folder_clear (&folders[i]);
}

const WeftFormat weft_ctf_format = { probe, load };
