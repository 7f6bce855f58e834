#include "views/doubts.h"

#include "views/format.h"
#include "views/vocabulary.h"

static bool record_has(const Record *record, Name name, Arena *scratch)
{
    Value value;
    return record && record->find(record, name, scratch, &value);
}

static bool any_ad_has(const Table *table, Name name)
{
    const RowType *type = table->type;
    Cell cell = cell_open(table);
    bool found = false;
    for (size_t i = 0; type->record && !found && i < table->rows.count; i++) {
        cell_seek(&cell, i);
        found = record_has(type->record(&cell), name, cell.arena) ||
                (type->target && record_has(type->target(&cell), name, cell.arena));
    }
    cell_close(&cell);
    return found;
}

static void doubt_name(const Table *table, const char *name, Arena *arena, Strings *doubts)
{
    const RowType *type = table->type;
    if (!table->rows.count || row_type_column(type, name) || name_of(name) == NAME_CurrentTime ||
        any_ad_has(table, name_of(name)))
        return;
    Strings known = {0};
    row_type_keys(type, &known);
    if (type->record)
        vocabulary_attributes(table->pool, &known);
    const char *hint =
        strings_have_nocase(&known, name) ? "" : suggest_nearest(arena, name, &known);
    const char *doubt = arena_format(arena, "no %s here has %s%s", type->noun, name, hint);
    if (!strings_have_nocase(doubts, doubt))
        vec_push(doubts, doubt);
    vec_free(&known);
}

void doubt_condition(const Table *table, const char *condition, Arena *arena, Strings *doubts)
{
    const Expr *expr = condition ? expr_parse(store_lasting(), condition, NULL) : NULL;
    References references = {0};
    if (expr && !(expr_references(expr, &references) & EXPR_SHIFTS_SCOPE))
        vec_each(reference, &references)
            doubt_name(table, name_text(reference->name), arena, doubts);
    vec_free(&references);
}

void doubt_keys(const Table *table, const char *keys, Arena *arena, Strings *doubts)
{
    Strings names = {0};
    string_split(arena, keys ? keys : "", LIST_SEPARATORS "+-", &names);
    vec_each(name, &names)
        doubt_name(table, *name, arena, doubts);
    vec_free(&names);
}
