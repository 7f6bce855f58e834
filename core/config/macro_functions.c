// $INT(), $CHOICE() and their kin.
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "core/base/hash.h"
#include "core/config/expansion.h"
#include "core/config/scalar.h"

#define refuse(expansion, ...) (error_set((expansion)->error, __VA_ARGS__), NULL)

enum { FORMAT_DIGITS_LIMIT = 3, FORMATTED_NUMBER_LIMIT = 55 };

// A printf format with one conversion, which is known to be safe to use.
typedef struct {
    const char *text;
    bool is_long;
} Format;

static const char *next_conversion(const char *at)
{
    while ((at = strchr(at, '%')) && at[1] == '%')
        at += 2;
    return at;
}

static const char *skip_digits(const char *at)
{
    for (int count = 0; count < FORMAT_DIGITS_LIMIT && isdigit((unsigned char)*at); count++)
        at++;
    return at;
}

// Rewrites the format with `size` as its length modifier.
static bool parse_format(Expansion *expansion, const char *text, const char *conversions,
                         const char *size, Format *format)
{
    const char *at = next_conversion(text);
    if (at) {
        at = skip_digits(at + 1 + strspn(at + 1, "-+ #0"));
        at = *at == '.' ? skip_digits(at + 1) : at;
        const char *letter = at + strspn(at, "l");
        format->is_long = letter != at;
        format->text =
            arena_format(&expansion->scratch, "%.*s%s%s", (int)(at - text), text, size, letter);
        if (*letter && strchr(conversions, *letter) && !next_conversion(letter))
            return true;
    }
    return fail(expansion->error, "'%s' is not a format with one conversion out of %%[%s]", text,
                conversions);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static char *apply_format(Expansion *expansion, const Format *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(&expansion->scratch, format->text, arguments);
    va_end(arguments);
    return text;
}
#pragma GCC diagnostic pop

// HTCondor cuts a formatted number to this length.
static char *cut_number(char *text)
{
    text[strnlen(text, FORMATTED_NUMBER_LIMIT)] = '\0';
    return text;
}

static bool integer_argument(Expansion *expansion, const char *function, const char *argument,
                             int64_t *value)
{
    const char *text = expansion_argument(expansion, argument);
    return text && (scalar_integer_in(&expansion->eval, text, value) ||
                    fail(expansion->error, "$%s(): '%s' is not an integer", function, text));
}

static const char *call_int(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    const char *pattern = string_cut(arguments, ',');
    Format format;
    int64_t value;
    if (!parse_format(expansion, pattern ? pattern : "%ld", "diuoxX", "ll", &format) ||
        !integer_argument(expansion, "INT", arguments, &value))
        return NULL;
    if (!format.is_long)
        value = strchr("di", *strpbrk(next_conversion(format.text), "diuoxX"))
                    ? (int64_t)(int32_t)value
                    : (int64_t)(uint32_t)value;
    return cut_number(apply_format(expansion, &format, (long long)value));
}

static const char *call_real(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    const char *pattern = string_cut(arguments, ',');
    const char *text = expansion_argument(expansion, arguments);
    Format format;
    double value;
    if (!text || !parse_format(expansion, pattern ? pattern : "%.16G", "eEfgG", "", &format))
        return NULL;
    if (!scalar_real_in(&expansion->eval, text, &value))
        return refuse(expansion, "$REAL(): '%s' is not a number", text);
    text = cut_number(apply_format(expansion, &format, value));
    return pattern && !strchr(text, '.') ? arena_format(&expansion->scratch, "%s.0", text) : text;
}

static const char *call_string(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    const char *pattern = string_cut(arguments, ',');
    const char *text = expansion_argument(expansion, arguments);
    Format format;
    if (!text || !parse_format(expansion, pattern ? pattern : "%s", "s", "", &format))
        return NULL;
    Value value = value_error();
    scalar_evaluate(&expansion->eval, text, NULL, &value);
    return apply_format(expansion, &format, value_string_or(value, text));
}

static const char *call_eval(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    const char *text = expansion_argument(expansion, arguments);
    if (!text)
        return NULL;
    const char *raw = expansion_lookup(expansion, arguments);
    Text result = {0};
    Value value;
    if (!scalar_evaluate(&expansion->eval, text, expansion->source->ad, &value))
        text_add(&result, strchr(raw ? raw : arguments, '$') ? text : "");
    else if (value.type == VALUE_STRING)
        text_add(&result, value.string);
    else if (value.type == VALUE_REAL && isnormal(value.real))
        text_format(&result, "%.15E", value.real);
    else
        value_unparse(value, &result);
    return text_finish(&result, &expansion->scratch);
}

static const char *call_env(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    const char *fallback = string_cut(arguments, ':');
    const char *value = expansion->source->no_environment ? NULL : getenv(arguments);
    if (value)
        return value;
    return fallback ? fallback : "UNDEFINED";
}

// Counts a negative position from the end, and keeps it within the string.
static int64_t position_within(int64_t position, int64_t length)
{
    if (position < 0)
        return position < -length ? 0 : length + position;
    return position < length ? position : length;
}

static const char *call_substr(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    char *start_text = string_cut(arguments, ',');
    if (!start_text)
        return refuse(expansion, "$SUBSTR() needs a macro's name and a start");
    const char *length_text = string_cut(start_text, ',');
    int64_t start, length = INT64_MAX;
    if (!integer_argument(expansion, "SUBSTR", start_text, &start) ||
        (length_text && !integer_argument(expansion, "SUBSTR", length_text, &length)))
        return NULL;
    const char *raw = expansion_lookup(expansion, arguments);
    char *text = expansion_run(expansion, raw ? raw : "");
    if (!text)
        return NULL;
    text += position_within(start, (int64_t)strlen(text));
    text[position_within(length, (int64_t)strlen(text))] = '\0';
    return text;
}

// A lone item that names a macro stands for the list in that macro.
static bool split_choices(Expansion *expansion, const char *list, const char *macro_separators,
                          Strings *items)
{
    string_split_trimmed(&expansion->scratch, list, ",", items);
    const char *raw = items->count == 1 ? expansion_lookup(expansion, items->at[0]) : NULL;
    if (!raw)
        return true;
    list = expansion_run(expansion, raw);
    items->count = 0;
    if (list)
        string_split_trimmed(&expansion->scratch, list, macro_separators, items);
    return list != NULL;
}

static const char *call_choice(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    char *list = string_cut(arguments, ',');
    int64_t index;
    if (!list || (!strchr(list, ',') && !expansion_lookup(expansion, string_trim(list))))
        return refuse(expansion, "$CHOICE() needs an index, then a list or the name of one");
    Strings items = {0};
    const char *item = NULL;
    if (integer_argument(expansion, "CHOICE", string_trim(arguments), &index) &&
        split_choices(expansion, list, ",", &items))
        item = (uint64_t)index < items.count
                   ? items.at[index]
                   : refuse(expansion, "$CHOICE(): the list has no item %" PRId64, index);
    vec_free(&items);
    return item;
}

static const char *call_random_choice(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    Strings items = {0};
    const char *item = NULL;
    if (split_choices(expansion, arguments, LIST_SEPARATORS, &items))
        item = items.count ? items.at[random_next(&expansion->random_state) % items.count]
                           : refuse(expansion, "$RANDOM_CHOICE() has nothing to choose from");
    vec_free(&items);
    return item;
}

static bool leading_integer(const char *text, int64_t *value)
{
    char *end = NULL;
    if (text)
        *value = strtoll(text, &end, 10);
    return end != text;
}

static const char *call_random_integer(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    char *maximum_text = string_cut(arguments, ',');
    const char *step_text = maximum_text ? string_cut(maximum_text, ',') : NULL;
    int64_t minimum = 0, maximum = 0, step = 1;
    if (!leading_integer(arguments, &minimum) || !leading_integer(maximum_text, &maximum) ||
        (step_text && *step_text && !leading_integer(step_text, &step)) || step < 1 ||
        minimum > maximum)
        return refuse(expansion, "$RANDOM_INTEGER() needs a minimum, a maximum that is no less, "
                                 "and perhaps a positive step");
    uint64_t choices = ((uint64_t)maximum - (uint64_t)minimum) / (uint64_t)step + 1;
    uint64_t steps = choices ? random_next(&expansion->random_state) % choices : 0;
    return arena_format(&expansion->scratch, "%" PRId64,
                        (int64_t)((uint64_t)minimum + steps * (uint64_t)step));
}

static const MacroFunctionRow functions[] = {
    {"BASENAME", .call = macro_path_base},
    {"CHOICE", .call = call_choice},
    {"DIRNAME", .call = macro_path_folder},
    {"ENV", call_env, .takes_name = true},
    {"EVAL", .call = call_eval},
    {"F", .call = macro_path_parts},
    {"INT", .call = call_int},
    {"RANDOM_CHOICE", .call = call_random_choice},
    {"RANDOM_INTEGER", .call = call_random_integer},
    {"REAL", .call = call_real},
    {"STRING", .call = call_string},
    {"SUBSTR", .call = call_substr},
};

const MacroFunctionRow *macro_function_find(const char *word, size_t length)
{
    if (*word == 'F' && 1 + strspn(word + 1, "abdfnpquwxABDFNPQUWX") == length)
        length = 1;
    for (size_t i = 0; length && i < COUNT_OF(functions); i++)
        if (strncmp(functions[i].name, word, length) == 0 && !functions[i].name[length])
            return &functions[i];
    return NULL;
}
