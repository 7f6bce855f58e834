#include "tui/complete.h"

#include <ctype.h>
#include <glob.h>
#include <strings.h>

#include "tui/handlers.h"
#include "tui/theme.h"

typedef struct {
    const char *word;
    const Vocabulary *vocabulary;
    const RowType *rows;
    Strings matches;
    bool is_path;
    Arena *arena;
} Search;

static void offer(Search *search, const char *candidate)
{
    if (string_has_prefix_nocase(candidate, search->word))
        vec_push(&search->matches, candidate);
}

static void offer_all(Search *search, const Strings *candidates)
{
    vec_each(candidate, candidates)
        offer(search, *candidate);
}

static void offer_commands(Search *search)
{
    size_t count;
    const Command *commands = command_table(&count);
    for (size_t i = 0; i < count; i++)
        offer(search, commands[i].name);
}

static void offer_knobs(Search *search)
{
    offer_all(search, &search->vocabulary->knobs);
}

static void offer_groups(Search *search)
{
    offer_all(search, &search->vocabulary->groups);
}

static void offer_users(Search *search)
{
    offer_all(search, &search->vocabulary->users);
}

static void offer_machines(Search *search)
{
    offer_all(search, &search->vocabulary->machines);
}

static void offer_targets(Search *search)
{
    offer(search, "negotiator");
    offer(search, "schedd");
    offer_machines(search);
}

static void offer_attributes(Search *search)
{
    search->word += strlen(search->word);
    while (is_identifier_char(search->word[-1]))
        search->word--;
    for (size_t i = 0; search->rows && i < search->rows->column_count; i++)
        offer(search, search->rows->columns[i].key);
    offer_all(search, &search->vocabulary->attributes);
}

static void offer_stops(Search *search)
{
    static const char *kinds[] = {"job", "user", "group", "machine", "eviction", "clear"};
    offer_all(search, &(Strings){kinds, COUNT_OF(kinds), 0});
    offer_groups(search);
    offer_users(search);
    offer_machines(search);
    if (!search->matches.count)
        offer_attributes(search);
}

static void offer_rules(Search *search)
{
    static const char *words[] = {"never-evict", "at-most", "share", "lost-hours"};
    offer_all(search, &(Strings){words, COUNT_OF(words), 0});
    offer_groups(search);
    if (!search->matches.count)
        offer_attributes(search);
}

static void offer_themes(Search *search)
{
    Strings names = {0};
    theme_names(search->arena, &names);
    offer_all(search, &names);
    vec_free(&names);
}

static void offer_files(Search *search)
{
    glob_t found = {0};
    search->is_path = true;
    glob(arena_format(search->arena, "%s*", search->word), GLOB_MARK, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        offer(search, arena_string(search->arena, found.gl_pathv[i]));
    globfree(&found);
}

static const struct {
    const char *placeholder;
    void (*offer)(Search *search);
} sources[] = {
    {"COMMAND", offer_commands},   {"KNOB", offer_knobs},       {"GROUP", offer_groups},
    {"USER", offer_users},         {"MACHINE", offer_machines}, {"SLOT", offer_machines},
    {"TARGET", offer_targets},     {"EXPR", offer_attributes},  {"VALUE", offer_attributes},
    {"COLUMNS", offer_attributes}, {"WHEN", offer_stops},       {"THEME", offer_themes},
    {"FILE", offer_files},         {"DIR", offer_files},        {"RULE", offer_rules},
    {"MACHINES", offer_machines},  {"TEAM", offer_groups},      {"VICTIM", offer_groups},
    {"ATTR", offer_attributes},
};

static void offer_for(Search *search, const char *placeholder)
{
    Strings choices = {0};
    string_split(search->arena, placeholder, "|.", &choices);
    vec_each(choice, &choices) {
        if (**choice == '-' || islower((unsigned char)**choice))
            offer(search, *choice);
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            if (!strcmp(*choice, sources[i].placeholder))
                sources[i].offer(search);
    }
    vec_free(&choices);
}

// The placeholder of the option's value, if the word is an option that takes one.
static const char *value_of(const Strings *options, const char *word)
{
    size_t length = strlen(word);
    vec_each(option, options)
        if (!strncmp(*option, word, length) && (*option)[length] == '=')
            return *option + length + 1;
    return NULL;
}

// What comes after the words that are there: an option's value, or the next argument.
static const char *next_placeholder(const Command *command, Words words, const Strings *options,
                                    Arena *arena)
{
    Strings arguments = {0};
    const char *word, *value = NULL;
    size_t given = 0;
    while (words_next(&words, arena, &word, NULL) && word) {
        given += !value && *word != '-';
        value = value ? NULL : value_of(options, word);
    }
    command_arguments(command, arena, &arguments);
    if (command_is_verbatim(command) && given >= arguments.count)
        given = arguments.count - 1;
    const char *next = value ? value : given < arguments.count ? arguments.at[given] : "";
    vec_free(&arguments);
    return next;
}

static void search_line(Search *search, const char *before)
{
    Words words = {.line = before};
    const char *name;
    words_next(&words, search->arena, &name, NULL);
    const Command *command = name ? command_find(name, NULL) : NULL;
    if (!command) {
        offer_for(search, name ? "" : "COMMAND");
        return;
    }
    Words rest = words;
    if (command->run == run_recipe && words_next(&rest, search->arena, &name, NULL) &&
        recipe_syntax(name)) {
        command = recipe_syntax(name);
        words = rest;
    }
    Strings options = {0};
    command_options(command, search->arena, &options);
    if (*search->word == '-')
        vec_each(option, &options)
            offer_for(search, arena_span(search->arena, *option, strcspn(*option, "=")));
    if (!search->matches.count)
        offer_for(search, next_placeholder(command, words, &options, search->arena));
    vec_free(&options);
}

Completion complete_line(const char *line, const Vocabulary *vocabulary, const RowType *rows,
                         Arena *arena)
{
    line = arena_format(arena, " %s", line); // so that every word has a space before it
    const char *word = strrchr(line, ' ') + 1;
    Search search = {word, vocabulary, rows, .arena = arena};
    search_line(&search, arena_span(arena, line, (size_t)(word - line)));
    vec_sort(&search.matches, string_order_nocase);
    Completion completion = {strlen(search.word), .common = search.word, .is_path = search.is_path};
    Strings *matches = &completion.matches;
    vec_each(match, &search.matches)
        if (!matches->count || strcasecmp(*match, matches->at[matches->count - 1]) != 0)
            vec_push(matches, *match);
    vec_free(&search.matches);
    if (matches->count) {
        const char *first = matches->at[0];
        int length = (int)strlen(first);
        while (strncasecmp(first, matches->at[matches->count - 1], (size_t)length) != 0)
            length--;
        bool whole = matches->count == 1 && first[length - 1] != '/' && search.word == word;
        completion.common = arena_format(arena, "%.*s%s", length, first, whole ? " " : "");
    }
    return completion;
}
