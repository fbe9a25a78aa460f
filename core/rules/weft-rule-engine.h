/* The half of the rules that runs in time order: the tree of values, and the assignments to it. For
 * one thread at a time. */
#pragma once

#include "core/rules/weft-rules-syntax.h"

/* Valid during the call that it is given to. */
typedef struct
{
  WeftTarget target;
  const char *path;         /* such as "thread[7]/syscall" */
  WeftDatum subject;        /* the index of the path's first step */
  gboolean is_about_thread; /* that step is `thread[]` */
  WeftDatum value;
  gboolean is_change;
  guint32 *note; /* the caller's own, for this path; 0 at first */
} WeftAssignment;

typedef void (*WeftAssignmentFunc) (const WeftAssignment *assignment, gpointer data);

typedef struct _WeftRuleMachine WeftRuleEngine;

WeftRuleEngine *weft_rule_engine_new (WeftRules *rules);
void weft_rule_engine_free (WeftRuleEngine *self);

/* Runs the rules of one event, given what weft_rule_reader_read() made of it. */
void weft_rule_engine_run (WeftRuleEngine *self,
                           const guint8 *readings,
                           WeftAssignmentFunc func,
                           gpointer data);
