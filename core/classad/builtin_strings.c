#include <ctype.h>

#include "core/classad/builtin.h"
#include "core/classad/times.h"

Value convert_to_string(const Call *call, Value value)
{
    if (value.type == VALUE_STRING || value.type == VALUE_UNDEFINED || value.type == VALUE_ERROR)
        return value;
    if (call->run->work < 0 ||
        (value.type == VALUE_CLASSAD && !(value.nested = run_members(call->run, value.nested))))
        return value_error();
    Text text = {0};
    if (value.type == VALUE_RELATIVE_TIME)
        value.real = convert_to_real(value).real; // whole seconds
    if (value.type == VALUE_ABSOLUTE_TIME || value.type == VALUE_RELATIVE_TIME)
        time_write(value, &text);
    else
        write_value(&(Writer){.text = &text, .syntax = SYNTAX_NEW, .limit = call_room(call)},
                    value);
    return call_finish_text(call, &text);
}

static Value as_string(const Call *call)
{
    return convert_to_string(call, call->args[0]);
}

static Value concatenate(const Call *call)
{
    Text text = {0};
    for (size_t i = 0; i < call->count && call_has_room(call, &text); i++) {
        Value part = convert_to_string(call, run_operand(call->run, call->args[i], call->scope));
        if (part.type != VALUE_STRING) {
            run_spend_bytes(call->run, text.length);
            text_free(&text);
            return part;
        }
        text_add(&text, part.string);
    }
    return call_finish_text(call, &text);
}

// Undefined parts are left out, but make the result undefined if there is no other.
static Value join_parts(const Call *call, Value separator, const List *parts)
{
    Text text = {0};
    bool has_string = false, has_undefined = separator.type == VALUE_UNDEFINED;
    bool has_error = separator.type == VALUE_ERROR;
    for (size_t i = 0; i < parts->count && !has_error && call_has_room(call, &text); i++) {
        Value part = convert_to_string(call, call_item(call, parts, i));
        has_error = part.type == VALUE_ERROR;
        has_undefined |= part.type == VALUE_UNDEFINED;
        if (part.type == VALUE_STRING) {
            text_add(&text, text.length ? value_string_or(separator, "") : "");
            text_add(&text, part.string);
            has_string = true;
        }
    }
    Value joined = call_finish_text(call, &text);
    return has_error ? value_error() : has_undefined && !has_string ? value_undefined() : joined;
}

static Value join(const Call *call)
{
    if (!call->count)
        return value_string("");
    Value last = call->args[call->count - 1];
    if (call->count == 1 && last.type == VALUE_LIST)
        return join_parts(call, value_string(""), last.list);
    List rest = {.count = call->count - 1, .items = call->args + 1};
    return join_parts(call, convert_to_string(call, call->args[0]),
                      call->count == 2 && last.type == VALUE_LIST ? last.list : &rest);
}

static Value change_case(const Call *call)
{
    Value original = as_string(call);
    if (original.type != VALUE_STRING)
        return original;
    size_t length = strlen(original.string);
    char *changed = run_alloc(call->run, length + 1, 1);
    for (size_t i = 0; i < length; i++) {
        int c = (unsigned char)original.string[i];
        changed[i] = (char)(!isascii(c) ? c : call->variant ? toupper(c) : tolower(c));
    }
    return value_string(changed);
}

static int64_t clamp(int64_t number, int64_t most)
{
    return number < 0 ? 0 : number > most ? most : number;
}

// A negative offset or length counts from the end.
static Value substring(const Call *call)
{
    const char *string = call->args[0].string;
    int64_t size = (int64_t)strlen(string), offset = (int32_t)call->args[1].integer;
    offset = clamp(offset < 0 ? size + offset : offset, size);
    int64_t rest = size - offset, length = call->count > 2 ? (int32_t)call->args[2].integer : rest;
    return call_span(call, string + offset,
                     (size_t)clamp(length < 0 ? rest + length : length, rest));
}

static bool as_strings(const Call *call, const char **strings)
{
    for (size_t i = 0; i < call->count; i++)
        if (!(strings[i] = value_string_or(convert_to_string(call, call->args[i]), NULL)))
            return false;
    return true;
}

static Value order_strings(const Call *call)
{
    const char *strings[2] = {"", ""};
    if (!as_strings(call, strings))
        return value_error();
    int order = (call->variant ? strcasecmp : strcmp)(strings[0], strings[1]);
    return value_integer(COMPARE(order, 0));
}

// Zeros before a number's last digit.
static int padding_of(const char *number)
{
    size_t zeros = strspn(number, "0");
    return (int)zeros - (zeros && !isdigit((unsigned char)number[zeros]));
}

// Runs of digits compare as numbers, and padded ones as fractions.
static int order_versions(const char *a, const char *b)
{
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    int difference = (signed char)a[same] - (signed char)b[same];
    size_t start = same;
    while (start && isdigit((unsigned char)a[start - 1]))
        start--;
    bool are_digits = isdigit((unsigned char)a[same]) && isdigit((unsigned char)b[same]);
    if (!difference || (start == same && !are_digits))
        return difference;
    a += start;
    b += start;
    if (padding_of(a) != padding_of(b))
        return padding_of(b) - padding_of(a);
    int longer = (int)strspn(a, "0123456789") - (int)strspn(b, "0123456789");
    return longer && !padding_of(a) ? longer : difference;
}

static Value version_order(const Call *call)
{
    const char *versions[2] = {"", ""};
    return as_strings(call, versions) ? value_integer(order_versions(versions[0], versions[1]))
                                      : value_error();
}

static Value version_test(const Call *call)
{
    // HTCondor finds these functions in any letter case, and then knows only its own.
    if (strcmp(call->expr->label.spelling, call->expr->builtin->name) != 0)
        return value_error();
    return operate(call->run, call->variant, version_order(call), value_integer(0));
}

static Value version_in_range(const Call *call)
{
    const char *versions[3] = {"", "", ""};
    if (call->args[1].type == VALUE_UNDEFINED || call->args[2].type == VALUE_UNDEFINED)
        return value_undefined();
    if (!as_strings(call, versions))
        return value_error();
    return value_boolean(order_versions(versions[1], versions[0]) <= 0 &&
                         order_versions(versions[0], versions[2]) <= 0);
}

// The variant is the half that a name without `@` is.
static Value split_at_sign(const Call *call)
{
    const char *name = call->args[0].string, *at = strchr(name, '@');
    Value whole = call->args[0], none = value_string("");
    Values halves = {0};
    vec_push(&halves, at              ? call_span(call, name, (size_t)(at - name))
                      : call->variant ? none
                                      : whole);
    vec_push(&halves, at ? value_string(at + 1) : call->variant ? whole : none);
    return call_finish_list(call, &halves);
}

// An empty item counts only between two of the same separator, and never of white space.
static Value split(const Call *call)
{
    const char *rest = call->args[0].string, *separators = call_string_or(call, 1, ", \t");
    Values items = {0};
    char previous = '\0';
    while (*rest && run_spend_bytes(call->run, strlen(separators))) {
        size_t length = strcspn(rest, separators);
        if (length || *rest == previous)
            vec_push(&items, call_span(call, rest, length));
        rest += length;
        if (!isspace((unsigned char)*rest))
            previous = *rest;
        rest += *rest != '\0';
    }
    return call_finish_list(call, &items);
}

const Builtin string_builtins[] = {
    {"string", "a", as_string, .rule = ARGS_PLAIN},
    {"strcat", "*", concatenate, .rule = ARGS_UNEVALUATED},
    {"join", "*", join, .rule = ARGS_PLAIN},
    {"toLower", "a", change_case, .variant = false},
    {"toUpper", "a", change_case, .variant = true},
    {"substr", "si|i", substring, .rule = ARGS_UNDEFINED_WINS},
    {"strcmp", "aa", order_strings, ARGS_UNDEFINED_WINS, .variant = false},
    {"stricmp", "aa", order_strings, ARGS_UNDEFINED_WINS, .variant = true},
    {"versioncmp", "aa", version_order, .rule = ARGS_UNDEFINED_WINS},
    {"versionLT", "aa", version_test, ARGS_UNDEFINED_WINS, .variant = OP_LESS},
    {"versionLE", "aa", version_test, ARGS_UNDEFINED_WINS, .variant = OP_LESS_EQUAL},
    {"versionEQ", "aa", version_test, ARGS_UNDEFINED_WINS, .variant = OP_EQUAL},
    {"versionGE", "aa", version_test, ARGS_UNDEFINED_WINS, .variant = OP_GREATER_EQUAL},
    {"versionGT", "aa", version_test, ARGS_UNDEFINED_WINS, .variant = OP_GREATER},
    {"version_in_range", "aaa", version_in_range, .rule = ARGS_PLAIN},
    {"splitUserName", "s", split_at_sign, .variant = 0},
    {"splitSlotName", "s", split_at_sign, .variant = 1},
    {"split", "s|s", split, .rule = ARGS_PLAIN},
    {0},
};
