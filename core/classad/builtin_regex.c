#include <ctype.h>

#include "core/classad/builtin.h"
#include "core/classad/regex.h"

static Value test_string(const Call *call, const char *subject)
{
    size_t length = strlen(subject);
    const Regex *regex =
        regex_compile(call->run, call->args[0].string, call_string_or(call, 2, ""));
    run_spend_bytes(call->run, length);
    return regex_test(call->run, regex, subject, length);
}

static Value matches(const Call *call)
{
    return test_string(call, call->args[1].string);
}

static Value matches_member(const Call *call)
{
    const List *list = call->args[1].list;
    Value result = value_boolean(false);
    for (size_t i = 0; i < list->count; i++) {
        Value item = call_item(call, list, i);
        if (item.type == VALUE_UNDEFINED)
            result = item;
        else if (item.type != VALUE_STRING)
            return value_error();
        else if (value_is_true(test_string(call, item.string)))
            return value_boolean(true);
    }
    return result;
}

// stringList_regexpMember(pattern, list [, separators [, options]]), whose options have no case.
static Value matches_item(const Call *call)
{
    const char *given = call_string_or(call, 3, "");
    char *options = run_alloc(call->run, strlen(given) + 1, 1);
    for (size_t i = 0; given[i]; i++)
        options[i] = (char)tolower((unsigned char)given[i]);
    const Regex *regex = regex_compile(call->run, call->args[0].string, options);
    if (!regex)
        return value_error();
    StringList list;
    string_list_start(&list, call->args[1].string, call_string_or(call, 2, ", "));
    Value result = value_undefined();
    while (!value_is_true(result) && string_list_next(&list))
        result = value_boolean(value_is_true(regex_test(call->run, regex, list.item, list.length)));
    return result;
}

// Appends the replacement, with \0 to \9 filled in. False if it names a group past the last.
static bool expand(const Call *call, const Search *search, int groups, Text *text)
{
    const char *form = call->args[2].string;
    if (!run_spend(call->run, strlen(form)))
        return false;
    for (; *form && call_has_room(call, text); form++) {
        if (*form != '\\' || !isdigit((unsigned char)form[1])) {
            text_add_char(text, *form);
            continue;
        }
        int group = *++form - '0';
        if (group >= groups)
            return false;
        size_t start = search->bounds[2 * group], end = search->bounds[2 * group + 1];
        if (end > start)
            text_add_span(text, search->subject + start, end - start);
    }
    return !*form;
}

enum { KEEPS_REST = 1, REPEATS = 2 };

static bool substitute_into(const Call *call, const Regex *regex, int mode, Text *text)
{
    const char *subject = call->args[1].string;
    Search search = {.subject = subject, .length = strlen(subject)};
    do {
        int groups = regex_search(call->run, regex, &search);
        if (groups == REGEX_FAILED)
            return false;
        if (groups == REGEX_NO_MATCH) {
            if (search.demand == MATCH_ANY)
                break;
            if (search.offset == search.length)
                return false; // HTCondor steps past the end, and reports that
            text_add_char(text, subject[search.offset++]);
            search.demand = MATCH_ANY;
            continue;
        }
        if ((mode & KEEPS_REST) && search.bounds[0] > search.offset)
            text_add_span(text, subject + search.offset, search.bounds[0] - search.offset);
        if (!expand(call, &search, groups, text))
            return false;
        search.offset = search.bounds[1];
        if (search.bounds[0] == search.bounds[1])
            search.demand = MATCH_NOT_EMPTY_AT_OFFSET;
    } while (mode & REPEATS);
    text_add(text, mode & KEEPS_REST ? subject + search.offset : "");
    return true;
}

static Value substitute(const Call *call)
{
    const char *options = call_string_or(call, 3, "");
    int mode = call->variant | (strchr(options, 'f') ? KEEPS_REST : 0) |
               (strchr(options, 'g') ? REPEATS : 0);
    const Regex *regex = regex_compile(call->run, call->args[0].string, options);
    Text text = {0};
    bool is_done = regex && substitute_into(call, regex, mode, &text);
    Value result = call_finish_text(call, &text);
    return is_done ? result : value_error();
}

const Builtin regex_builtins[] = {
    {"regexp", "ss|s", matches, .rule = ARGS_ERROR_WINS},
    {"regexpMember", "sl|s", matches_member, .rule = ARGS_ERROR_WINS},
    {"stringList_regexpMember", "ss|ss", matches_item, .rule = ARGS_PLAIN},
    {"regexps", "sss|s", substitute, ARGS_ERROR_WINS, .variant = 0},
    {"replace", "sss|s", substitute, ARGS_ERROR_WINS, .variant = KEEPS_REST},
    {"replaceAll", "sss|s", substitute, ARGS_ERROR_WINS, .variant = KEEPS_REST | REPEATS},
    {0},
};
