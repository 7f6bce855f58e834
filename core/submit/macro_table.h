// The macros that a submit file or a transform has set. A zeroed table is empty and ready.
#pragma once

#include "core/base/map.h"
#include "core/config/config.h"
#include "core/config/statements.h"

typedef struct {
    Vec(Macro) macros; // in the order that they were first set
    Map positions;
    Arena arena;
} MacroTable;

// Valid until the table next changes; its strings last as long as the table. NULL if absent.
const Macro *macro_table_find(const MacroTable *table, const char *name);
// Copies the name and the value.
void macro_table_set(MacroTable *table, Macro macro);
// Takes an assignment, unless the table has reached a limit.
bool macro_table_assign(MacroTable *table, const Statement *statement, Error *error);
void macro_table_free(MacroTable *table);
