#include "core/bookmarks/weft-bookmark-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/weft-error.h"
#include "core/base/weft-file.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text-file.h"

#define ID_ATTRIBUTE "weft_id"
#define REMOVAL_ELEMENT "weft_removed"
#define DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"

static void
set_id (WeftXml *element, guint64 id)
{
  g_autofree char *text = g_strdup_printf ("%016" G_GINT64_MODIFIER "x", id);

  weft_xml_set (element, ID_ATTRIBUTE, text);
}

/* A location from another tool is known by its content. */
static guint64
get_id (const WeftXml *element)
{
  const char *stored = weft_xml_get (element, ID_ATTRIBUTE);
  g_autoptr (GString) content = NULL;
  g_autofree char *digest = NULL;
  guint64 id;

  if (stored != NULL && g_ascii_string_to_unsigned (stored, 16, 1, G_MAXUINT64, &id, NULL))
    return id;

  content = g_string_new (NULL);
  weft_xml_write (element, content);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, content->str, -1);
  digest[16] = '\0';
  return g_ascii_strtoull (digest, NULL, 16) | 1;
}

/* Copies of a line get the ids that follow the first's. These are stored with the next save, so
 * that each keeps its own when another is removed. `taken` maps an id to the last one tried for it.
 */
static guint64
make_unique (WeftXml *location, GHashTable *taken)
{
  guint64 first = get_id (location), id = first;
  guint64 *last = g_hash_table_lookup (taken, &first);
  guint64 *copy;

  if (last != NULL)
    {
      for (id = *last; id == 0 || g_hash_table_contains (taken, &id); id++)
        ;
      *last = id;
      set_id (location, id);
    }
  copy = g_memdup2 ((guint64[]){ id, id }, 2 * sizeof id);
  g_hash_table_insert (taken, copy, copy + 1);
  return id;
}

static void
list_entries (WeftBookmarkFile *self, WeftXml *root, GHashTable *taken)
{
  for (guint i = 0; i < root->children->len; i++)
    {
      WeftBookmarkEntry entry = { .element = weft_xml_child (root, i), .parent = root };

      entry.is_removal = weft_xml_is (entry.element, REMOVAL_ELEMENT);
      if (entry.is_removal || weft_xml_is (entry.element, "location"))
        {
          entry.id = entry.is_removal ? get_id (entry.element) : make_unique (entry.element, taken);
          g_array_append_val (self->entries, entry);
        }
    }
}

static GString *
read_text (const char *path, const char *name, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *singular = g_build_filename (folder, "bookmark.xml", NULL);
  GString *text;

  /* The format's document spells the name in both ways. */
  if (!g_file_test (path, G_FILE_TEST_EXISTS) && g_file_test (singular, G_FILE_TEST_EXISTS))
    path = singular;
  if ((text = weft_text_file_read (path, name, error)) != NULL)
    return text;
  if (g_error_matches (*error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND))
    g_clear_error (error);
  return g_string_new (NULL);
}

/* Whether there is anything but comments and white space. */
static gboolean
has_content (const WeftXml *document)
{
  g_autofree char *text = weft_xml_get_text (document);

  for (guint i = 0; i < document->children->len; i++)
    if (weft_xml_child (document, i)->kind == WEFT_XML_ELEMENT)
      return TRUE;
  return *text != '\0';
}

WeftBookmarkFile *
weft_bookmark_file_read (const char *path, const char *name)
{
  WeftBookmarkFile *self = g_new0 (WeftBookmarkFile, 1);
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr (GString) text = read_text (path, name, &self->error);

  self->entries = g_array_new (FALSE, FALSE, sizeof (WeftBookmarkEntry));
  self->document = weft_xml_parse (text, name, WEFT_XML_BALANCED, &self->error);
  for (guint i = 0; i < self->document->children->len; i++)
    if (weft_xml_is (weft_xml_child (self->document, i), "bookmarks"))
      list_entries (self, weft_xml_child (self->document, i), taken);

  if (self->error == NULL && weft_xml_find_child (self->document, "bookmarks") == NULL
      && has_content (self->document))
    g_set_error (&self->error, WEFT_ERROR, WEFT_ERROR_METADATA,
                 _ ("%s:1: there is no <bookmarks> element"), name);
  return self;
}

void
weft_bookmark_file_free (WeftBookmarkFile *self)
{
  weft_xml_free (self->document);
  g_array_unref (self->entries);
  g_clear_error (&self->error);
  g_free (self);
}

const WeftBookmarkEntry *
weft_bookmark_file_find (const WeftBookmarkFile *self, guint64 id, gboolean is_removal)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      const WeftBookmarkEntry *entry = &g_array_index (self->entries, WeftBookmarkEntry, i);

      if (entry->id == id && entry->is_removal == is_removal)
        return entry;
    }
  return NULL;
}

static gboolean
is_space (const WeftXml *node)
{
  return node->kind == WEFT_XML_TEXT && node->text[strspn (node->text, " \t\n")] == '\0';
}

static void
append_line (WeftXml *parent, const char *indent, WeftXml *element)
{
  GPtrArray *children = parent->children;

  while (children->len > 0 && is_space (weft_xml_child (parent, children->len - 1)))
    g_ptr_array_set_size (children, (int) children->len - 1);
  g_ptr_array_add (children, weft_xml_new (WEFT_XML_TEXT, indent));
  g_ptr_array_add (children, element);
  g_ptr_array_add (children, weft_xml_new (WEFT_XML_TEXT, "\n"));
}

/* Takes `element`. Either it or `entry` may be NULL. */
static void
replace_entry (WeftXml *root, const WeftBookmarkEntry *entry, guint64 id, WeftXml *element)
{
  guint index;

  if (element != NULL)
    set_id (element, id);
  if (entry != NULL && g_ptr_array_find (entry->parent->children, entry->element, &index))
    {
      g_ptr_array_remove_index (entry->parent->children, index);
      if (element != NULL)
        g_ptr_array_insert (entry->parent->children, (int) index, element);
      else if (index > 0 && is_space (weft_xml_child (entry->parent, index - 1)))
        g_ptr_array_remove_index (entry->parent->children, index - 1);
    }
  else if (element != NULL)
    append_line (root, "\n  ", element);
}

/* Whatever the file's encoding was, it is UTF-8 from now on. */
static WeftXml *
prepare_document (WeftXml *document)
{
  WeftXml *root = weft_xml_find_child (document, "bookmarks");

  for (guint i = document->children->len; i-- > 0;)
    {
      const WeftXml *node = weft_xml_child (document, i);

      if (node->kind == WEFT_XML_VERBATIM && g_str_has_prefix (node->text, "<?xml "))
        g_ptr_array_remove_index (document->children, i);
    }
  if (root == NULL)
    append_line (document, "\n", root = weft_xml_new (WEFT_XML_ELEMENT, "bookmarks"));
  if (!is_space (weft_xml_child (document, 0)))
    g_ptr_array_insert (document->children, 0, weft_xml_new (WEFT_XML_TEXT, "\n"));
  g_ptr_array_insert (document->children, 0, weft_xml_new (WEFT_XML_VERBATIM, DECLARATION));
  return root;
}

/* The folder is the lock, so that none is left behind. NFS locks only files. Sets errno. */
static int
lock_folder (const char *folder)
{
  g_autofree char *lock_file = g_build_filename (folder, ".bookmarks.lock", NULL);
  int fd = g_mkdir_with_parents (folder, 0777) == 0 ? open (folder, O_RDONLY | O_CLOEXEC) : -1;

  if (fd < 0 || TEMP_FAILURE_RETRY (flock (fd, LOCK_EX)) == 0)
    return fd;

  close (fd);
  if ((fd = open (lock_file, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) >= 0)
    TEMP_FAILURE_RETRY (flock (fd, LOCK_EX));
  return fd;
}

/* Returns an errno value, or 0. Under the lock one temporary name is enough, so that killed writers
 * cannot leave more than one file behind. */
static int
replace_file (const char *path, const GString *content, int folder_fd)
{
  g_autofree char *temporary = g_strconcat (path, ".new", NULL);
  GStatBuf status;
  int cause = 0;
  int fd;

  g_unlink (temporary);
  if ((fd = open (temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
    return errno;
  if (g_stat (path, &status) == 0)
    fchmod (fd, status.st_mode & 0777);

  if (!weft_write_at (fd, 0, content->str, content->len) || fsync (fd) != 0
      || g_rename (temporary, path) != 0)
    {
      cause = errno;
      g_unlink (temporary);
    }
  close (fd);
  fsync (folder_fd);
  return cause;
}

static gboolean
fail_to_save (const char *name, int cause, GError **error)
{
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot save bookmarks in %s: %s"), name,
               g_strerror (cause));
  return FALSE;
}

static GString *
apply_edit (WeftBookmarkFile *file, guint64 id, WeftBookmarkEdit edit, gpointer data, gboolean hide)
{
  const WeftBookmarkEntry *entry = weft_bookmark_file_find (file, id, FALSE);
  WeftXml *root = prepare_document (file->document);
  GString *content = g_string_new (NULL);

  replace_entry (root, entry, id, edit (entry != NULL ? entry->element : NULL, data));
  replace_entry (root, weft_bookmark_file_find (file, id, TRUE), id,
                 hide ? weft_xml_new (WEFT_XML_ELEMENT, REMOVAL_ELEMENT) : NULL);
  weft_xml_write (file->document, content);
  return content;
}

/* A link to a bookmarks file is the user's, and stays; a link to anything else is not followed. */
static char *
resolve_link (const char *path)
{
  g_autoptr (WeftBookmarkFile) file =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? weft_bookmark_file_read (path, path) : NULL;
  char *target = file != NULL && weft_xml_find_child (file->document, "bookmarks") != NULL
                     ? realpath (path, NULL)
                     : NULL;

  return target != NULL ? target : g_strdup (path);
}

gboolean
weft_bookmark_file_edit (const char *path,
                         guint64 id,
                         WeftBookmarkEdit edit,
                         gpointer data,
                         gboolean hide,
                         GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *target = resolve_link (path);
  g_autofree char *folder = g_path_get_dirname (target);
  g_autoptr (WeftBookmarkFile) file = NULL;
  int fd = lock_folder (folder);
  int cause = 0;

  if (fd < 0)
    return fail_to_save (name, errno, error);

  file = weft_bookmark_file_read (target, name);
  if (file->error == NULL)
    {
      g_autoptr (GString) content = apply_edit (file, id, edit, data, hide);

      cause = content->len > WEFT_MAX_METADATA_BYTES ? EFBIG : replace_file (target, content, fd);
    }
  close (fd);

  if (file->error == NULL)
    return cause == 0 || fail_to_save (name, cause, error);
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE,
               _ ("%s; no bookmark is saved there until that is mended"), file->error->message);
  return FALSE;
}
