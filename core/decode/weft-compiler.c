/* Turns a scope's types into a program that finds where it ends. Neighbouring fields of fixed
 * size become one step, so that most events need only one. */
#include "core/decode/weft-bits.h"
#include "core/decode/weft-program.h"

/* Longer arrays get an operation of their own, which counts their values against the limit. */
#define MAX_INLINE_VALUES 4096
#define MAX_COPIED_OPS 16

#define ROLES_IN_EVENTS (WEFT_ROLE_BIT (WEFT_ROLE_CLOCK) | WEFT_ROLE_BIT (WEFT_ROLE_EVENT_ID))

typedef struct
{
  guint64 bits;
  guint64 n_values;
} Extent;

static void compile_type (WeftCompiler *self, const WeftType *type);

static gboolean
is_loaded (const WeftType *type)
{
  return type->bits <= 64 && (type->reg != 0 || (type->roles & ROLES_IN_EVENTS) != 0);
}

static guint64
array_bits (guint64 length, guint64 element_bits, guint64 align)
{
  if (length == 0)
    return 0;
  return MIN (weft_bits_multiply (length - 1, weft_bits_align (element_bits, align)) + element_bits,
              WEFT_BITS_MAX);
}

/* FALSE unless the type has a constant size once it is aligned, and nothing in it must be read. */
static gboolean
measure (const WeftType *type, Extent *extent)
{
  Extent part;

  *extent = (Extent){ type->bits, 1 };
  if (type->source != NULL)
    return FALSE;

  switch (type->kind)
    {
    case WEFT_TYPE_INTEGER:
    case WEFT_TYPE_BOOLEAN:
    case WEFT_TYPE_REAL:
      return type->bits > 0 && type->unit_bits == 0 && !is_loaded (type);
    case WEFT_TYPE_TEXT:
    case WEFT_TYPE_BLOB:
      extent->bits = weft_bits_multiply (type->length, 8);
      return TRUE;
    case WEFT_TYPE_ARRAY:
      if (!measure (type->element, &part))
        return FALSE;
      extent->bits = array_bits (type->length, part.bits, type->element->align);
      extent->n_values += weft_bits_multiply (type->length, part.n_values);
      return TRUE;
    case WEFT_TYPE_STRUCT:
      extent->bits = 0;
      for (guint i = 0; i < weft_type_n_members (type); i++)
        {
          const WeftType *member = weft_type_member (type, i)->type;

          if (!measure (member, &part))
            return FALSE;
          extent->bits =
              MIN (weft_bits_align (extent->bits, member->align) + part.bits, WEFT_BITS_MAX);
          extent->n_values = MIN (extent->n_values + part.n_values, WEFT_BITS_MAX);
        }
      return TRUE;
    default:
      return FALSE;
    }
}

static WeftOp *
op_at (const WeftCompiler *self, guint index)
{
  return &g_array_index (self->ops, WeftOp, index);
}

/* Any operation but a load ends the open run. */
static guint
emit (WeftCompiler *self, WeftOp op)
{
  if (op.code != WEFT_OP_LOAD)
    self->open_run = -1;
  g_array_append_val (self->ops, op);
  return self->ops->len - 1;
}

/* Leaves a run open whose end is aligned. */
static WeftOp *
align_run (WeftCompiler *self, guint64 align)
{
  WeftOp *run = self->open_run >= 0 ? op_at (self, self->open_run) : NULL;
  guint8 mark = WEFT_SPARE_MARK;

  if (run != NULL && align <= run->align)
    {
      run->bits = MIN (weft_bits_align (run->bits, align), WEFT_BITS_MAX);
      return run;
    }
  if (self->depth == 0 && self->n_marks < WEFT_SPARE_MARK)
    mark = self->n_marks++;
  self->open_run = (int) emit (self, (WeftOp){ .code = WEFT_OP_RUN, .mark = mark, .align = align });
  return op_at (self, self->open_run);
}

/* Returns the offset of what was passed within its run. */
static guint64
pass_bits (WeftCompiler *self, guint64 align, guint64 bits)
{
  WeftOp *run = align_run (self, align);
  guint64 offset = run->bits;

  run->bits = MIN (offset + bits, WEFT_BITS_MAX);
  return offset;
}

static void
compile_scalar (WeftCompiler *self, const WeftType *type)
{
  guint64 offset;

  if (type->bits == 0)
    {
      align_run (self, MAX (type->align, 8));
      emit (self, (WeftOp){ .code = WEFT_OP_LEB128, .type = type });
      return;
    }
  if (type->unit_bits != 0)
    emit (self, (WeftOp){ .code = WEFT_OP_FIT_UNIT, .type = type });

  offset = pass_bits (self, 1, type->bits);
  if (is_loaded (type))
    emit (self, (WeftOp){ .code = WEFT_OP_LOAD, .bits = offset, .type = type });
}

/* Emits `code`, followed by `body` as a program of its own. */
static void
compile_nested (WeftCompiler *self, WeftOpCode code, const WeftType *type, const WeftType *body)
{
  guint head = emit (self, (WeftOp){ .code = code, .type = type });

  self->depth++;
  compile_type (self, body);
  self->depth--;
  emit (self, (WeftOp){ .code = WEFT_OP_END });
  op_at (self, head)->span = self->ops->len - head;
}

static void
compile_array (WeftCompiler *self, const WeftType *type)
{
  Extent element;

  if (measure (type->element, &element))
    emit (self, (WeftOp){ .code = WEFT_OP_REPEAT,
                          .align = type->element->align,
                          .bits = element.bits,
                          .n_values = element.n_values,
                          .type = type });
  else
    compile_nested (self, WEFT_OP_LOOP, type, type->element);
}

static void
compile_options (WeftCompiler *self, const WeftType *type)
{
  guint head = emit (self, (WeftOp){ .code = WEFT_OP_SELECT, .type = type });

  for (guint i = 0; i < weft_type_n_members (type); i++)
    compile_nested (self, WEFT_OP_OPTION, type, weft_type_member (type, i)->type);
  op_at (self, head)->span = self->ops->len - head;
}

static void
compile_type (WeftCompiler *self, const WeftType *type)
{
  Extent extent;

  if (measure (type, &extent) && extent.n_values <= MAX_INLINE_VALUES)
    {
      pass_bits (self, type->align, extent.bits);
      return;
    }

  align_run (self, type->align);
  if (type->prefix != NULL)
    compile_type (self, type->prefix);

  switch (type->kind)
    {
    case WEFT_TYPE_INTEGER:
    case WEFT_TYPE_BOOLEAN:
    case WEFT_TYPE_REAL:
      compile_scalar (self, type);
      break;
    case WEFT_TYPE_STRING:
      emit (self, (WeftOp){ .code = WEFT_OP_STRING, .type = type });
      break;
    case WEFT_TYPE_TEXT:
    case WEFT_TYPE_BLOB:
      emit (self, (WeftOp){ .code = WEFT_OP_REPEAT, .align = 8, .bits = 8, .type = type });
      break;
    case WEFT_TYPE_STRUCT:
      for (guint i = 0; i < weft_type_n_members (type); i++)
        compile_type (self, weft_type_member (type, i)->type);
      break;
    case WEFT_TYPE_ARRAY:
      compile_array (self, type);
      break;
    case WEFT_TYPE_VARIANT:
    case WEFT_TYPE_OPTIONAL:
      compile_options (self, type);
      break;
    }
}

void
weft_compiler_init (WeftCompiler *self)
{
  *self = (WeftCompiler){ g_array_new (FALSE, FALSE, sizeof (WeftOp)), -1, 0, 0 };
}

void
weft_compiler_init_after (WeftCompiler *self,
                          const WeftCompiler *prefix,
                          const WeftOp *finished_prefix)
{
  weft_compiler_init (self);
  self->n_marks = prefix->n_marks;
  if (prefix->ops->len > MAX_COPIED_OPS)
    {
      emit (self, (WeftOp){ .code = WEFT_OP_CALL, .callee = finished_prefix });
      return;
    }
  g_array_append_vals (self->ops, prefix->ops->data, prefix->ops->len);
  self->open_run = prefix->open_run;
}

void
weft_compiler_add_scope (WeftCompiler *self, const WeftType *scope, GArray *locations)
{
  if (scope == NULL)
    return;

  align_run (self, scope->align);
  for (guint i = 0; i < weft_type_n_members (scope); i++)
    {
      const WeftType *member = weft_type_member (scope, i)->type;
      const WeftOp *run = align_run (self, member->align);
      WeftLocation location = { run->bits, run->mark };

      if (locations != NULL)
        g_array_append_val (locations, location);
      compile_type (self, member);
    }
}

WeftOp *
weft_compiler_finish (const WeftCompiler *self)
{
  WeftOp *program = g_new0 (WeftOp, self->ops->len + 1);

  if (self->ops->len > 0)
    memcpy (program, self->ops->data, self->ops->len * sizeof (WeftOp));
  return program;
}

void
weft_compiler_clear (WeftCompiler *self)
{
  g_array_unref (self->ops);
}
