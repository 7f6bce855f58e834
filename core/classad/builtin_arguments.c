// A job's arguments and environment. In version 2 of their syntax, white space separates words,
// single quotes protect it, and a doubled quote within them is one.
#include "core/classad/builtin.h"

#define SPACES " \t\r\n"

// Moves past one word, and appends it. False if a quote is not closed.
static bool read_word(const char **at, bool has_quotes, Text *word)
{
    bool is_quoted = false;
    for (; **at && (is_quoted || !strchr(SPACES, **at)); ++*at) {
        if (!has_quotes || **at != '\'')
            text_add_char(word, **at);
        else if (is_quoted && (*at)[1] == '\'')
            text_add_char(word, *++*at);
        else
            is_quoted = !is_quoted;
    }
    return !is_quoted;
}

static bool split_words(const Call *call, const char *line, bool has_quotes, Values *words)
{
    while (*(line += strspn(line, SPACES))) {
        Text text = {0};
        bool is_whole = read_word(&line, has_quotes, &text);
        Value word = call_finish_text(call, &text);
        if (!is_whole || word.type != VALUE_STRING)
            return false;
        vec_push(words, word);
    }
    return true;
}

// Quotes only the runs of characters that need it.
static void write_word(Text *line, const char *word)
{
    text_add(line, line->length ? " " : "");
    text_add(line, *word ? "" : "''");
    for (bool is_quoted = false; *word || is_quoted; word++) {
        if (is_quoted != (*word && strchr(SPACES "'", *word))) {
            text_add_char(line, '\'');
            is_quoted = !is_quoted;
        }
        if (!*word)
            break;
        text_add(line, *word == '\'' ? "'" : "");
        text_add_char(line, *word);
    }
}

static int version_of(const Call *call)
{
    int32_t version = call->count > 1 ? (int32_t)call->args[1].integer : 2;
    return version == 1 || version == 2 ? version : 0;
}

static Value arguments_to_list(const Call *call)
{
    Values words = {0};
    bool is_split =
        version_of(call) && split_words(call, call->args[0].string, version_of(call) == 2, &words);
    Value list = call_finish_list(call, &words);
    return is_split ? list : value_error();
}

static bool write_argument(const Call *call, Text *line, const char *word)
{
    if (!word || !call_has_room(call, line))
        return false;
    if (version_of(call) == 2) {
        write_word(line, word);
        return true;
    }
    text_format(line, "%s%s", line->length ? " " : "", word);
    return !strpbrk(word, SPACES);
}

static Value list_to_arguments(const Call *call)
{
    const List *list = call->args[0].list;
    Text line = {0};
    bool is_written = version_of(call);
    for (size_t i = 0; i < list->count && is_written; i++)
        is_written = write_argument(call, &line, value_string_or(call_item(call, list, i), NULL));
    Value result = call_finish_text(call, &line);
    return is_written ? result : value_error();
}

typedef struct {
    const char *text;
    size_t name_length, order;
} Setting;

static int compare_names(const Setting *a, const Setting *b)
{
    int order =
        memcmp(a->text, b->text, a->name_length < b->name_length ? a->name_length : b->name_length);
    return order ? order : COMPARE(a->name_length, b->name_length);
}

static int compare_settings(const void *left, const void *right)
{
    const Setting *a = left, *b = right;
    int order = compare_names(a, b);
    return order ? order : COMPARE(a->order, b->order);
}

// Writes NAME=VALUE words by name, the last of each. A `$$(...)` needs no value.
static Value finish_environment(const Call *call, Values *words, bool is_valid)
{
    size_t count = is_valid && run_spend(call->run, words->count * 8) ? words->count : 0;
    Setting *settings = run_alloc(call->run, count, sizeof *settings);
    for (size_t i = 0; i < count; i++) {
        const char *text = words->at[i].string;
        settings[i] = (Setting){text, strcspn(text, "="), i};
        is_valid = is_valid && (strchr(text, '=') ? *text != '=' : strstr(text, "$$") != NULL);
    }
    vec_free(words);
    qsort(settings, count, sizeof *settings, compare_settings);
    Text line = {0};
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || compare_names(&settings[i], &settings[i + 1]))
            write_word(&line, settings[i].text);
    Value result = call_finish_text(call, &line);
    return is_valid ? result : value_error();
}

static Value merge_environments(const Call *call)
{
    Values words = {0};
    bool is_valid = true;
    for (const Value *arg = call->args; arg < call->args + call->count && is_valid; arg++)
        is_valid = arg->type == VALUE_UNDEFINED ||
                   (arg->type == VALUE_STRING && split_words(call, arg->string, true, &words));
    return finish_environment(call, &words, is_valid);
}

// In version 1 a semicolon separates settings, unless the string starts with another mark.
static Value upgrade_environment(const Call *call)
{
    const char *rest = call->args[0].string;
    char separators[] = ";\n";
    if (*rest && strchr("!#$%&*+,-/:;<>?@^`|~\x1F", *rest))
        separators[0] = *rest++;
    Values words = {0};
    while (*(rest += strspn(rest, SPACES)) && call->run->work >= 0) {
        size_t length = strcspn(rest, separators);
        if (length)
            vec_push(&words, call_span(call, rest, length));
        rest += length + (rest[length] != '\0');
    }
    return finish_environment(call, &words, true);
}

const Builtin argument_builtins[] = {
    {"argsToList", "s|i", arguments_to_list, .rule = ARGS_PLAIN},
    {"listToArgs", "l|i", list_to_arguments, .rule = ARGS_PLAIN},
    {"mergeEnvironment", "*", merge_environments, .rule = ARGS_PLAIN},
    {"envV1ToV2", "s", upgrade_environment, .rule = ARGS_UNDEFINED_WINS},
    {0},
};
