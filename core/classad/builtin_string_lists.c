// Lists that are strings: "a, b, c".
#include <ctype.h>
#include <float.h>

#include "core/base/bitset.h"
#include "core/base/hash.h"
#include "core/classad/builtin.h"
#include "core/classad/numbers.h"

void string_list_start(StringList *list, const char *string, const char *separators)
{
    *list = (StringList){.rest = string, .trims = true};
    do
        bitset_add(list->ends, (unsigned char)*separators);
    while (*separators++);
}

static bool is_trimmed(const StringList *list, char c)
{
    return list->trims && isspace((unsigned char)c);
}

bool string_list_next(StringList *list)
{
    const char *at = list->rest;
    while (*at && (bitset_has(list->ends, (unsigned char)*at) || is_trimmed(list, *at)))
        at++;
    list->item = at;
    while (!bitset_has(list->ends, (unsigned char)*at))
        at++;
    list->rest = at;
    while (at > list->item && is_trimmed(list, at[-1]))
        at--;
    list->length = (size_t)(at - list->item);
    return list->length;
}

bool string_list_seek(StringList *list, const char *wanted, bool ignores_case)
{
    size_t length = strlen(wanted);
    while (string_list_next(list))
        if (list->length == length &&
            (ignores_case ? strncasecmp : strncmp)(list->item, wanted, length) == 0)
            return true;
    return false;
}

static Value count_items(const Call *call)
{
    StringList list;
    string_list_start(&list, call->args[0].string, call_string_or(call, 1, ", "));
    int64_t count = 0;
    while (string_list_next(&list))
        count++;
    return value_integer(count);
}

enum { SUM, AVERAGE, LEAST, GREATEST };

static Value summarize(const Call *call)
{
    int kind = call->variant;
    // HTCondor starts from these, so the greatest of negative numbers is 0.
    double result = kind == LEAST ? FLT_MAX : kind == GREATEST ? FLT_MIN : 0, count = 0;
    bool is_real = false;
    StringList list;
    string_list_start(&list, call->args[0].string, call_string_or(call, 1, ", "));
    while (string_list_next(&list)) {
        Value item = call_span(call, list.item, list.length), number = convert_to_real(item);
        if (number.type != VALUE_REAL)
            return value_error();
        is_real |= strspn(item.string, "+-0123456789") != list.length;
        count++;
        if (kind == SUM || kind == AVERAGE)
            result += number.real;
        else if (kind == LEAST ? number.real < result : number.real > result)
            result = number.real;
    }
    if (count == 0)
        return kind == SUM || kind == AVERAGE ? value_real(0) : value_undefined();
    if (kind == AVERAGE)
        result /= count;
    return is_real ? value_real(result) : value_integer(truncated(result));
}

// In the tests of membership, one undefined argument stands for an empty string.
static bool start_test(const Call *call, StringList *list, Value *result)
{
    const Value *args = call->args;
    *result = value_error();
    for (size_t i = 0; i < call->count; i++)
        if (args[i].type != VALUE_STRING && args[i].type != VALUE_UNDEFINED)
            return false;
    *result = value_undefined();
    string_list_start(list, call_string_or(call, 1, ""), call_string_or(call, 2, LIST_SEPARATORS));
    return args[0].type == VALUE_STRING || args[1].type == VALUE_STRING;
}

static Value has_member(const Call *call)
{
    StringList list;
    Value result;
    if (!start_test(call, &list, &result))
        return result;
    return value_boolean(string_list_seek(&list, call_string_or(call, 0, ""), call->variant));
}

static uint64_t hash_item(const StringList *list, bool ignores_case)
{
    return ignores_case ? hash_nocase(list->item, list->length)
                        : hash_bytes(list->item, list->length);
}

// Counts the items of `string` that are in the list, and those that are not.
static void compare_items(const Call *call, StringList *list, const char *string, size_t counts[2])
{
    Map items = {0};
    while (string_list_next(list) && run_spend(call->run, 4))
        map_insert(&items, hash_item(list, call->variant), NULL);
    for (list->rest = string; string_list_next(list);)
        counts[map_find(&items, hash_item(list, call->variant)) != NULL]++;
    map_free(&items);
}

static Value is_subset(const Call *call)
{
    StringList list;
    Value result;
    if (!start_test(call, &list, &result))
        return result;
    const char *items = call_string_or(call, 0, "");
    size_t counts[2] = {0};
    compare_items(call, &list, items, counts);
    return value_boolean(!*items || (counts[true] && !counts[false]));
}

static Value intersect(const Call *call)
{
    const char *separators = call_string_or(call, 2, "");
    StringList list;
    string_list_start(&list, call->args[1].string, *separators ? separators : ", ");
    list.trims = false;
    size_t counts[2] = {0};
    compare_items(call, &list, call->args[0].string, counts);
    return value_boolean(counts[true]);
}

const Builtin string_list_builtins[] = {
    {"stringListSize", "s|s", count_items, .rule = ARGS_PLAIN},
    {"stringListSum", "s|s", summarize, .variant = SUM},
    {"stringListAvg", "s|s", summarize, .variant = AVERAGE},
    {"stringListMin", "s|s", summarize, .variant = LEAST},
    {"stringListMax", "s|s", summarize, .variant = GREATEST},
    {"stringListMember", "aa|a", has_member, .variant = false},
    {"stringListIMember", "aa|a", has_member, .variant = true},
    {"stringListSubsetMatch", "aa|a", is_subset, .variant = false},
    {"stringListISubsetMatch", "aa|a", is_subset, .variant = true},
    {"stringListsIntersect", "ss|s", intersect, .rule = ARGS_ERROR_WINS},
    {0},
};
