#include "core/base/hash.h"
#include "core/classad/syntax.h"

Value value_list(Arena *arena, const Value *items, size_t count)
{
    List *list = arena_new(arena, List, 1);
    list->count = count;
    list->items = arena_copy(arena, items, count, sizeof *items);
    return (Value){.type = VALUE_LIST, .list = list};
}

static uint64_t hash_values(const Label *labels, const Value *values, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash + (labels ? labels[i].name : 0), value_hash(values[i]));
    return hash;
}

static uint64_t hash_content(Value value)
{
    switch (value.type) {
    case VALUE_UNDEFINED:
    case VALUE_ERROR:
        return 0;
    case VALUE_BOOLEAN:
        return value.boolean;
    case VALUE_STRING:
        return hash_string(value.string);
    case VALUE_LIST:
        return hash_values(NULL, value.list->items, value.list->count);
    case VALUE_CLASSAD:
        return hash_values(value.nested->labels, value.nested->values, value.nested->count);
    case VALUE_ABSOLUTE_TIME:
        return hash_mix((uint64_t)value.zone_offset, (uint64_t)value.integer);
    case VALUE_EXPR:
        return value.expr->hash;
    default:
        return (uint64_t)value.integer; // a real's bits too
    }
}

uint64_t value_hash(Value value)
{
    return hash_mix(value.type, hash_content(value));
}

Value value_in_seconds(Value value)
{
    if (value.type == VALUE_ABSOLUTE_TIME)
        return value_integer(value.integer);
    return value.type == VALUE_RELATIVE_TIME ? value_real(value.real) : value;
}

const char *value_type_name(ValueType type)
{
    static const char *const names[] = {
        [VALUE_UNDEFINED] = "undefined",
        [VALUE_ERROR] = "error",
        [VALUE_BOOLEAN] = "boolean",
        [VALUE_INTEGER] = "integer",
        [VALUE_REAL] = "real",
        [VALUE_STRING] = "string",
        [VALUE_LIST] = "list",
        [VALUE_CLASSAD] = "classad",
        [VALUE_ABSOLUTE_TIME] = "integer",
        [VALUE_RELATIVE_TIME] = "real",
        [VALUE_EXPR] = "expression",
    };
    return names[type];
}
