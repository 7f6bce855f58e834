// Functions on a job's arguments and environment.
#include "core/classad/arguments.h"
#include "core/classad/builtin.h"

enum { WORD_COST = 8 }; // steps to keep a word, and to sort it

// A line has at most a word for every two bytes.
static bool pay_for_words(const Call *call, const char *line)
{
    return run_spend(call->run, strlen(line) / 2 * WORD_COST);
}

static int version_of(const Call *call)
{
    int32_t version = call->count > 1 ? (int32_t)call->args[1].integer : 2;
    return version == 1 || version == 2 ? version : 0;
}

static Value arguments_to_list(const Call *call)
{
    const char *line = call->args[0].string;
    Arena *scratch = &call->run->eval->scratch;
    Strings words = {0};
    bool is_split = version_of(call) && pay_for_words(call, line);
    if (is_split && version_of(call) == 2)
        is_split = arguments_split(scratch, line, &words);
    else if (is_split)
        string_split(scratch, line, ARGUMENT_SPACES, &words);
    Values items = {0};
    vec_each(word, &words)
        vec_push(&items, value_string(*word));
    vec_free(&words);
    Value list = call_finish_list(call, &items);
    return is_split ? list : value_error();
}

static bool write_argument(const Call *call, Text *line, const char *word)
{
    if (!word || !call_has_room(call, line))
        return false;
    if (version_of(call) == 2) {
        arguments_add(line, word);
        return true;
    }
    text_format(line, "%s%s", line->length ? " " : "", word);
    return !strpbrk(word, ARGUMENT_SPACES);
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

// Frees `words`.
static Value finish_environment(const Call *call, Strings *words, bool is_valid)
{
    is_valid = is_valid && !environment_settle(words);
    Text line = {0};
    vec_each(word, words)
        arguments_add(&line, *word);
    vec_free(words);
    Value result = call_finish_text(call, &line);
    return is_valid ? result : value_error();
}

static Value merge_environments(const Call *call)
{
    Strings words = {0};
    bool is_valid = true;
    for (const Value *arg = call->args; arg < call->args + call->count && is_valid; arg++)
        is_valid = arg->type == VALUE_UNDEFINED ||
                   (arg->type == VALUE_STRING && pay_for_words(call, arg->string) &&
                    arguments_split(&call->run->eval->scratch, arg->string, &words));
    return finish_environment(call, &words, is_valid);
}

// In version 1 a semicolon separates settings, unless the string starts with another mark.
static Value upgrade_environment(const Call *call)
{
    const char *rest = call->args[0].string;
    char separators[] = ";\n";
    if (*rest && strchr("!#$%&*+,-/:;<>?@^`|~\x1F", *rest))
        separators[0] = *rest++;
    Strings words = {0};
    while (*(rest += strspn(rest, ARGUMENT_SPACES)) && run_spend(call->run, WORD_COST)) {
        size_t length = strcspn(rest, separators);
        if (length)
            vec_push(&words, arena_span(&call->run->eval->scratch, rest, length));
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
