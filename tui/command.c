#include "tui/command.h"

#include <ctype.h>
#include <strings.h>

#include "views/format.h"
#include "views/needs.h"

#define VIEW_OPTIONS "--where=EXPR --search=TEXT --sort=COLUMNS --columns=COLUMNS"
#define USAGE_OPENING " (usage: "

enum { LARGEST_COUNT = 1000000000 };

const Command *command_find(const char *name, Error *error)
{
    size_t count;
    const Command *table = command_table(&count);
    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(table[i].name, name))
            return &table[i];
    Arena arena = {0};
    Strings names = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(&names, table[i].name);
    error_set(error, "there is no command %s%s", name, suggest_nearest(&arena, name, &names));
    vec_free(&names);
    arena_free(&arena);
    return NULL;
}

void command_arguments(const Command *command, Arena *arena, Strings *arguments)
{
    string_split(arena, command->arguments, " []", arguments);
}

void command_options(const Command *command, Arena *arena, Strings *options)
{
    string_split(arena, command->options, " ", options);
    string_split(arena, command->view ? VIEW_OPTIONS : "", " ", options);
}

bool command_is_verbatim(const Command *command)
{
    return strstr(command->arguments, "...") != NULL;
}

const char *command_usage(const Command *command, Arena *arena)
{
    Text usage = {0};
    Strings options = {0};
    text_add(&usage, command->name);
    string_split(arena, command->options, " ", &options);
    vec_each(option, &options) {
        int name = (int)strcspn(*option, "=");
        text_format(&usage, " [%.*s%s%s]", name, *option, (*option)[name] ? " " : "",
                    *option + name + ((*option)[name] != 0));
    }
    if (*command->arguments)
        text_format(&usage, " %s", command->arguments);
    vec_free(&options);
    return text_finish(&usage, arena);
}

typedef struct {
    const Command *command;
    Words words;
    Query *query;
    Strings arguments, options;
    bool past_options; // after "--"
    Arena arena;
    Error *error;
} Parser;

static bool is_one_of(Parser *parser, const char *word, const char *choices)
{
    Strings list = {0};
    bool found = false;
    string_split(&parser->arena, choices, "|", &list);
    vec_each(choice, &list)
        found |= !strcmp(*choice, word);
    vec_free(&list);
    return found;
}

static bool check_word(Parser *parser, const char *placeholder, const char *word)
{
    if (islower((unsigned char)*placeholder) && !is_one_of(parser, word, placeholder))
        return fail(parser->error, "%s is not one of %s", word, placeholder);
    if (strcmp(placeholder, "N") != 0)
        return true;
    char *end;
    long count = strtol(word, &end, 10);
    return (!*end && count >= 1 && count <= LARGEST_COUNT) ||
           fail(parser->error, "%s is not a whole number from 1 to %d", word, LARGEST_COUNT);
}

// "--on=TARGET" for "--on" or "--on=node1"; an option may be a choice of flags: "-fast|-quick".
static const char *find_option(Parser *parser, const char *word)
{
    const char *name = arena_span(&parser->arena, word, strcspn(word, "="));
    vec_each(option, &parser->options)
        if (is_one_of(parser, name, arena_span(&parser->arena, *option, strcspn(*option, "="))))
            return *option;
    return NULL;
}

static bool take_option(Parser *parser, const char *option, const char *word)
{
    const char *placeholder = strchr(option, '='), *value = strchr(word, '=');
    const char *name = arena_span(&parser->arena, word, strcspn(word, "="));
    if (!placeholder) {
        vec_each(given, &parser->query->options)
            if (strcmp(given->name, name) != 0 && is_one_of(parser, given->name, option))
                return fail(parser->error, "%s and %s do not go together", given->name, name);
        query_set_option(parser->query, name, "");
        return !value || fail(parser->error, "%s takes no value", name);
    }
    if (value)
        value++;
    else if (!words_next(&parser->words, &parser->arena, &value, parser->error))
        return false;
    if (!value)
        return fail(parser->error, "%s needs its %s", name, placeholder + 1);
    query_set_option(parser->query, name, value);
    return check_word(parser, placeholder + 1, value);
}

static bool take_argument(Parser *parser, const char *word)
{
    size_t index = parser->query->arguments.count;
    if (!parser->past_options && word[0] == '-' &&
        (word[1] == '-' || isalpha((unsigned char)word[1])))
        return fail(parser->error, "there is no option %s", word);
    if (index >= parser->arguments.count)
        return fail(parser->error, "%s is one word too many", word);
    query_add_argument(parser->query, word);
    return check_word(parser, parser->arguments.at[index], word);
}

static bool take_words(Parser *parser)
{
    bool verbatim = command_is_verbatim(parser->command);
    for (;;) {
        Words before = parser->words;
        const char *word;
        bool whole =
            words_next(&parser->words, &parser->arena, &word, verbatim ? NULL : parser->error);
        const char *option =
            whole && word && !parser->past_options ? find_option(parser, word) : NULL;
        if (verbatim && word && !option) {
            query_add_argument(parser->query, words_rest(&before, &parser->arena));
            return true;
        }
        if (!whole || !word)
            return whole;
        if (!parser->past_options && !strcmp(word, "--"))
            parser->past_options = true;
        else if (!(option ? take_option(parser, option, word) : take_argument(parser, word)))
            return false;
    }
}

static bool check_complete(Parser *parser)
{
    const Command *command = parser->command;
    const char *optional = strchr(command->arguments, '[');
    size_t given = parser->query->arguments.count;
    size_t needed =
        command_is_verbatim(command) ? !optional : parser->arguments.count - (optional != NULL);
    if (given < needed)
        return fail(parser->error, "%s is missing",
                    command_is_verbatim(command) ? command->arguments
                                                 : parser->arguments.at[given]);
    return !command->check || command->check(parser->query, parser->error);
}

bool command_parse_as(const Command *command, Words words, Query *query, Error *error)
{
    Parser parser = {command, words, query, .error = error};
    query->view = command->view;
    command_arguments(command, &parser.arena, &parser.arguments);
    command_options(command, &parser.arena, &parser.options);
    bool ok = take_words(&parser) && check_complete(&parser);
    if (!ok && error && !strstr(error->cause, USAGE_OPENING))
        error_set(error, "%s" USAGE_OPENING "%s)", error->cause,
                  command_usage(command, &parser.arena));
    vec_free(&parser.arguments);
    vec_free(&parser.options);
    arena_free(&parser.arena);
    return ok;
}

const Command *command_parse(Words words, Query *query, Error *error)
{
    const char *name;
    if (!words_next(&words, &query->strings, &name, error))
        return NULL;
    const Command *command = command_find(name ? name : "", error);
    return command && command_parse_as(command, words, query, error) ? command : NULL;
}

bool command_run(const Command *command, Desk *desk, const Query *query, Reply *reply, Error *error)
{
    if (command->view) {
        line_format(&reply->summary, ROLE_TEXT, "Wrote %s.", query_option(query, "--out"));
        return (reply->page = page_build(desk, query, error)) != NULL;
    }
    const char *expression = command_is_verbatim(command) ? query_argument(query, 0) : NULL;
    return (command->standalone || needs_meet_for_command(desk, expression, error)) &&
           command->run(desk, query, reply, error);
}

void reply_start(Reply *reply)
{
    *reply = (Reply){.summary.arena = &reply->arena};
}

void reply_free(Reply *reply)
{
    vec_free(&reply->notes);
    json_decref(reply->json);
    page_free(reply->page);
    arena_free(&reply->arena);
}
