/* The Linux Trace Toolkit's format of 2003: events described in XML, and a file for each CPU. */
#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text-file.h"
#include "core/formats/legacy/ltt2003/weft-ltt2003-blocks.h"
#include "core/formats/legacy/ltt2003/weft-ltt2003-facility.h"

#define FORMAT "LTT 2003"
/* For block_start, block_end and the trailer. */
#define MIN_BLOCK_BYTES 56
#define TRIAL_WINDOW_BYTES 65536

typedef struct
{
  const WeftXml *element;
  char *file;
  guint32 checksum;
  gboolean is_loaded;
  gboolean is_superseded; /* another of its name is loaded */
  guint64 base;
} Facility;

typedef struct
{
  WeftLoader *loader;
  const char *folder;
  const WeftXml *system;
  WeftLtt2003Model model;
  WeftLtt2003Layout layout;
  GPtrArray *documents;
  GArray *facilities;
  guint core;            /* the facility that has block_start */
  gboolean is_described; /* by the trace */
  GPtrArray *streams;
} Reader;

static void
facility_clear (gpointer data)
{
  g_free (((Facility *) data)->file);
}

static Facility *
get_facility (const Reader *self, guint index)
{
  return &g_array_index (self->facilities, Facility, index);
}

static gboolean
probe (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "info", "system.xml", NULL);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

static gboolean
read_model (Reader *self)
{
  static const struct
  {
    const char *name;
    guint medium_bytes;
    guint long_bytes;
  } models[] = { { "LP32", 2, 4 }, { "ILP32", 4, 4 }, { "LP64", 4, 8 }, { "ILP64", 8, 8 } };
  const char *name = weft_xml_get (self->system, "arch_size");

  for (guint i = 0; name != NULL && i < G_N_ELEMENTS (models); i++)
    if (g_ascii_strcasecmp (name, models[i].name) == 0)
      {
        self->model.medium_bytes = models[i].medium_bytes;
        self->model.long_bytes = models[i].long_bytes;
        return TRUE;
      }
  return FALSE;
}

static gboolean
read_byte_order (Reader *self)
{
  const char *order = weft_xml_get (self->system, "endian");

  if (order == NULL)
    return FALSE;
  self->model.big_endian = self->layout.big_endian = g_ascii_strncasecmp (order, "big", 3) == 0;
  return self->model.big_endian || g_ascii_strncasecmp (order, "little", 6) == 0;
}

static gboolean
read_system (Reader *self, GError **error)
{
  g_autofree char *path = g_build_filename (self->folder, "info", "system.xml", NULL);
  g_autofree char *name = weft_loader_display_name (self->loader, path);
  g_autoptr (GString) text = weft_text_file_read (path, name, error);
  g_autoptr (GError) fault = NULL;
  const char *block_size, *wanted;
  WeftXml *document;

  if (text == NULL)
    return FALSE;

  /* The element's text is a free comment, so a fault in that does not matter. */
  g_ptr_array_add (self->documents,
                   document = weft_xml_parse (text, name, WEFT_XML_BALANCED, &fault));
  if ((self->system = weft_xml_find_child (document, "system")) == NULL)
    {
      if (fault != NULL)
        g_propagate_error (error, g_steal_pointer (&fault));
      else
        g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA,
                     _ ("%s:1: there is no <system> element"), name);
      return FALSE;
    }

  block_size = weft_xml_get (self->system, "ltt_block_size");
  if (block_size == NULL
      || !g_ascii_string_to_unsigned (block_size, 10, MIN_BLOCK_BYTES, G_MAXUINT32,
                                      &self->layout.block_bytes, NULL))
    wanted = "ltt_block_size";
  else if (!read_byte_order (self))
    wanted = "endian";
  else if (!read_model (self))
    wanted = "arch_size";
  else
    return TRUE;

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA, _ ("%s:%u: <system> has no usable “%s”"),
               name, self->system->line, wanted);
  return FALSE;
}

/* Takes `document`. Building a facility into `scratch` checks it, and gives its checksum. */
static gboolean
add_facilities (Reader *self,
                WeftXml *document,
                const char *file,
                WeftSchema *scratch,
                GError **error)
{
  g_ptr_array_add (self->documents, document);
  for (guint i = 0; i < document->children->len; i++)
    {
      Facility facility = { weft_xml_child (document, i) };

      if (!weft_xml_is (facility.element, "facility"))
        continue;
      if (!weft_ltt2003_facility_add (facility.element, file, self->model, scratch,
                                      g_ptr_array_index (scratch->stream_classes, 0), 0,
                                      &facility.checksum, error))
        return FALSE;
      if (!self->is_described && weft_ltt2003_facility_find (facility.element, "block_start") >= 0)
        {
          self->core = self->facilities->len;
          self->is_described = TRUE;
        }
      facility.file = g_strdup (file);
      g_array_append_val (self->facilities, facility);
    }
  return TRUE;
}

static gboolean
read_description (Reader *self,
                  const char *path,
                  const char *name,
                  WeftSchema *scratch,
                  GError **error)
{
  g_autoptr (GString) text = weft_text_file_read (path, name, error);
  g_autoptr (WeftXml) document =
      text != NULL ? weft_xml_parse (text, name, WEFT_XML_EVENT_DESCRIPTIONS, error) : NULL;

  return *error == NULL && add_facilities (self, g_steal_pointer (&document), name, scratch, error);
}

/* A broken file costs its own events only. */
static gboolean
read_descriptions (Reader *self, GError **error)
{
  g_autofree char *folder = g_build_filename (self->folder, "eventdefs", NULL);
  g_autofree char *folder_name = weft_loader_display_name (self->loader, folder);
  g_autoptr (GPtrArray) paths = weft_list_files (folder);
  g_autoptr (WeftSchema) scratch = weft_schema_new (FORMAT);
  g_autoptr (GError) first_fault = NULL;

  weft_schema_add_stream_class (scratch, 0);
  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *name = weft_loader_display_name (self->loader, paths->pdata[i]);
      g_autofree char *lower = g_ascii_strdown (name, -1);
      g_autoptr (GError) fault = NULL;

      if (!g_str_has_suffix (lower, ".xml")
          || read_description (self, paths->pdata[i], name, scratch, &fault))
        continue;
      weft_diagnostics_add (self->loader->diagnostics, WEFT_DIAGNOSTIC_UNREADABLE,
                            WEFT_PLACE (name, -1), 0, "%s", fault->message);
      if (first_fault == NULL)
        first_fault = g_steal_pointer (&fault);
    }
  if (self->facilities->len > 0)
    return TRUE;

  if (first_fault != NULL)
    g_propagate_error (error, g_steal_pointer (&first_fault));
  else
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA,
                 _ ("%s has no XML file that describes events"), folder_name);
  return FALSE;
}

static void
use_builtin (Reader *self, guint block_id_bytes)
{
  WeftXml *document = weft_ltt2003_describe_builtin (block_id_bytes);

  g_ptr_array_add (self->documents, document);
  get_facility (self, self->core)->element = weft_xml_find_child (document, "facility");
}

static void
open_streams (Reader *self, const char *subfolder)
{
  g_autofree char *folder = g_build_filename (self->folder, subfolder, NULL);
  g_autoptr (GPtrArray) paths = weft_list_files (folder);
  gboolean is_control = g_str_equal (subfolder, "control");

  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *name = g_path_get_basename (paths->pdata[i]);
      WeftStream *stream;
      guint64 cpu = 0;

      if (is_control ? name[strspn (name, G_CSET_a_2_z "_")] != '\0'
                     : !g_ascii_string_to_unsigned (name, 10, 0, WEFT_MAX_CPUS - 1, &cpu, NULL))
        continue;
      if ((stream = weft_legacy_stream_new (self->loader, paths->pdata[i])) == NULL)
        continue;

      stream->cpu = is_control ? -1 : (int) cpu;
      stream->channel = g_strdup (is_control ? name : subfolder);
      g_free (stream->name);
      stream->name = g_strconcat (subfolder, "/", name, NULL);
      g_ptr_array_add (self->streams, stream);
    }
}

static int
find_core_id (const Reader *self, const char *name)
{
  const Facility *core = get_facility (self, self->core);
  int position = weft_ltt2003_facility_find (core->element, name);

  return position >= 0 && core->base + position <= G_MAXUINT16 ? (int) core->base + position : -1;
}

/* Where ranges of ids overlap, the lower rank wins. One that was never loaded starts at 0. */
static guint
get_rank (const Reader *self, guint index)
{
  const Facility *facility = get_facility (self, index);

  return index == self->core       ? 0
         : facility->is_loaded     ? 1
         : facility->is_superseded ? G_MAXUINT
                                   : 2;
}

static WeftSchema *
build_schema (Reader *self, GError **error)
{
  g_autoptr (WeftSchema) schema = weft_schema_new (FORMAT);
  WeftStreamClass *class = weft_schema_add_stream_class (schema, 0);
  WeftClock *clock = weft_schema_add_clock (schema, "realtime");
  const GPtrArray *attributes = self->system->attributes;
  guint32 checksum;

  clock->absolute = TRUE;
  class->clock = clock;
  class->read_header = weft_ltt2003_read_header;
  class->convert_cycles = weft_ltt2003_convert_cycles;
  for (guint i = 0; i < attributes->len; i += 2)
    weft_schema_add_env (
        schema, g_str_equal (attributes->pdata[i], "node_name") ? "hostname" : attributes->pdata[i],
        attributes->pdata[i + 1]);

  for (guint rank = 0; rank <= 2; rank++)
    for (guint i = 0; i < self->facilities->len; i++)
      {
        const Facility *facility = get_facility (self, i);

        if (get_rank (self, i) == rank
            && !weft_ltt2003_facility_add (facility->element, facility->file, self->model, schema,
                                           class, facility->base, &checksum, error))
          return NULL;
      }
  self->layout.block_start = find_core_id (self, "block_start");
  self->layout.block_end = find_core_id (self, "block_end");
  self->layout.heartbeat = find_core_id (self, "time_heartbeat");
  return weft_schema_seal (schema, error) ? g_steal_pointer (&schema) : NULL;
}

static void
scan (const Reader *self,
      GPtrArray *streams,
      const WeftSource *source,
      WeftDiagnostics *diagnostics)
{
  for (guint i = 0; i < streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (streams, i);

      stream->source = source;
      stream->class = g_ptr_array_index (source->schema->stream_classes, 0);
    }
  weft_ltt2003_scan (streams, &self->layout, diagnostics, self->loader->cancellable);
}

/* Prefers the same checksum, and else takes those of one name in the order of their files. */
static void
load_facility (Reader *self, const char *name, guint32 checksum, guint64 base)
{
  Facility *chosen = NULL;

  for (guint i = 0; i < self->facilities->len; i++)
    {
      Facility *facility = get_facility (self, i);

      if (!g_str_equal (weft_xml_get (facility->element, "name"), name))
        continue;
      facility->is_superseded = TRUE;
      if (!facility->is_loaded
          && (chosen == NULL || (facility->checksum == checksum && chosen->checksum != checksum)))
        chosen = facility;
    }
  if (chosen == NULL)
    return;

  chosen->is_loaded = TRUE;
  chosen->base = base;
  if (weft_ltt2003_facility_find (chosen->element, "block_start") >= 0 && self->is_described)
    self->core = chosen - get_facility (self, 0);
}

static void
take_load (const WeftEvent *event, const WeftValue *payload, gpointer data)
{
  const WeftValue *name = weft_value_get_child (payload, 0);
  const WeftValue *checksum = weft_value_get_child (payload, 1);
  const WeftValue *base = weft_value_get_child (payload, 2);

  if (g_str_equal (event->class->name, "facility_load") && base != NULL
      && name->type->kind == WEFT_TYPE_STRING && checksum->type->kind == WEFT_TYPE_INTEGER
      && base->type->kind == WEFT_TYPE_INTEGER)
    {
      g_autofree char *text = g_strndup ((const char *) name->bytes, name->length);

      load_facility (data, text, checksum->u, (guint32) base->u);
    }
}

/* Whether the stream's first block decodes from block_start to block_end. */
static gboolean
first_block_walks (const Reader *self, const WeftStream *stream)
{
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, TRIAL_WINDOW_BYTES);
  const WeftEvent *event;
  int last_id = -1;

  weft_cursor_seek (cursor, stream, (WeftPosition){ 0 }, 1);
  while ((event = weft_cursor_next (cursor)) != NULL)
    last_id = (int) event->class->id;
  return last_id == self->layout.block_end && weft_cursor_get_status (cursor) == WEFT_DECODE_OK;
}

/* Reads control/facilities, or else the first file that has a block, by what is known so far. With
 * `loading`, the facilities get their ids. Returns whether its first block makes sense. */
static gboolean
try_first_file (Reader *self, gboolean loading)
{
  g_autoptr (WeftSchema) schema = build_schema (self, NULL);
  g_autoptr (WeftTrialSource) source = schema != NULL ? weft_trial_source_new (schema) : NULL;
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  gboolean walks;

  for (guint i = 0; i < self->streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (self->streams, i);
      gboolean has_loads = g_str_equal (stream->channel, "facilities");

      if (((WeftFile *) stream->files->pdata[0])->size > 0
          && (has_loads || (!loading && chosen->len == 0)))
        g_ptr_array_insert (chosen, 0, stream);
    }
  if (source == NULL || chosen->len == 0)
    return FALSE;

  g_ptr_array_set_size (chosen, 1);
  scan (self, chosen, source, NULL);
  walks = first_block_walks (self, chosen->pdata[0]);
  if (loading)
    weft_stream_visit (chosen->pdata[0], take_load, self);
  return walks;
}

/* The format's document gives block_id 32 bits in one place and 64 in another. */
static void
choose_builtin (Reader *self)
{
  self->core = self->facilities->len;
  g_array_append_val (self->facilities, ((Facility){ .file = g_strdup ("builtin") }));
  for (guint bytes = 4; bytes <= 8; bytes += 4)
    {
      use_builtin (self, bytes);
      if (try_first_file (self, FALSE))
        return;
    }
  use_builtin (self, 4);
}

static gboolean
load_folder (WeftLoader *loader, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) documents = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_xml_free);
  g_autoptr (GArray) facilities = g_array_new (FALSE, FALSE, sizeof (Facility));
  g_autoptr (GPtrArray) streams =
      g_ptr_array_new_with_free_func ((GDestroyNotify) weft_stream_free);
  g_autoptr (WeftSchema) schema = NULL;
  Reader self = { loader, folder, .documents = documents, .facilities = facilities,
                  .streams = streams };

  g_array_set_clear_func (facilities, facility_clear);
  if (!read_system (&self, error) || !read_descriptions (&self, error))
    return FALSE;

  open_streams (&self, "control");
  open_streams (&self, "cpu");
  if (!self.is_described)
    choose_builtin (&self);
  try_first_file (&self, TRUE);
  if ((schema = build_schema (&self, error)) == NULL)
    return FALSE;

  scan (&self, streams, weft_loader_add_source (loader, schema, folder), loader->diagnostics);
  g_ptr_array_set_free_func (streams, NULL);
  for (guint i = 0; i < streams->len; i++)
    weft_loader_add_stream (loader, g_ptr_array_index (streams, i));
  return TRUE;
}

static void
load (WeftLoader *loader, GPtrArray *folders)
{
  weft_load_each (loader, folders, load_folder);
}

const WeftFormat weft_ltt2003_format = { probe, load, TRUE };
