#include "core/submit/macro_table.h"

#include <string.h>

#include "core/base/hash.h"

enum { MACRO_LIMIT = 2000, VALUE_LIMIT = 1 << 20, SIZE_LIMIT = 64 << 20 };

static uint64_t key_of(const char *name)
{
    return hash_nocase(name, strlen(name));
}

const Macro *macro_table_find(const MacroTable *table, const char *name)
{
    const MapEntry *entry = map_find(&table->positions, key_of(name));
    return entry ? &table->macros.at[entry->number] : NULL;
}

void macro_table_set(MacroTable *table, Macro macro)
{
    size_t position = map_number(&table->positions, key_of(macro.name));
    macro.name = arena_string(&table->arena, macro.name);
    macro.raw = arena_string(&table->arena, macro.raw);
    if (position == table->macros.count)
        vec_push(&table->macros, macro);
    else
        table->macros.at[position] = macro;
}

bool macro_table_assign(MacroTable *table, const Statement *statement, Error *error)
{
    if (table->macros.count >= MACRO_LIMIT && !macro_table_find(table, statement->name))
        return fail(error, "sets more names than the limit of %d", MACRO_LIMIT);
    if (strlen(statement->text) > VALUE_LIMIT)
        return fail(error, "the value is longer than the limit of %d MiB", VALUE_LIMIT >> 20);
    if (arena_size(&table->arena) > SIZE_LIMIT)
        return fail(error, "the macros take more than the limit of %d MiB", SIZE_LIMIT >> 20);
    macro_table_set(table,
                    (Macro){statement->name, statement->text, statement->file, statement->line});
    return true;
}

void macro_table_free(MacroTable *table)
{
    vec_free(&table->macros);
    map_free(&table->positions);
    arena_free(&table->arena);
}
