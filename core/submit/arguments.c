// Arguments and environments have an old syntax, bare, and a new one, in double quotes.
#include "core/submit/steps.h"

#define BLANKS " \t\r\n"

// Copies what is between the quote at `start` and its partner; a doubled quote stands for one.
// Returns what follows, or NULL if the quote is never closed.
static const char *read_quoted(const char *start, Text *text)
{
    for (const char *at = start + 1; *at; at++) {
        if (*at == *start && *++at != *start)
            return at;
        text_add_char(text, *at);
    }
    return NULL;
}

// Appends the word at `at`, in which single quotes protect blanks. Returns as read_quoted.
static const char *read_word(Maker *maker, const char *at, Strings *words)
{
    Text word = {0};
    while (at && *at && !strchr(BLANKS, *at)) {
        if (*at == '\'')
            at = read_quoted(at, &word);
        else
            text_add_char(&word, *at++);
    }
    vec_push(words, text_finish(&word, &maker->run->eval.scratch));
    return at;
}

static Strings read_new_syntax(Maker *maker, Setting setting)
{
    Strings words = {0};
    Text inside = {0};
    const char *rest = read_quoted(setting.text, &inside);
    if (!rest || rest[strspn(rest, BLANKS)])
        maker_fail(maker, setting,
                   "%s must end at its closing double quote; write \"\" for one inside",
                   setting.name);
    const char *at = text_string(&inside);
    while (at && *(at += strspn(at, BLANKS)))
        at = read_word(maker, at, &words);
    if (!at)
        maker_fail(maker, setting, "%s has a single quote that is never closed", setting.name);
    text_free(&inside);
    return words;
}

// As the ad holds a word: runs of blanks and single quotes are quoted, and nothing else is.
static const char *quote_word(Maker *maker, const char *word)
{
    Text text = {0};
    bool quoting = false;
    for (const char *at = word; *at; at++) {
        if ((strchr(BLANKS "'", *at) != NULL) != quoting) {
            text_add_char(&text, '\'');
            quoting = !quoting;
        }
        if (*at == '\'')
            text_add_char(&text, '\'');
        text_add_char(&text, *at);
    }
    text_add(&text, !*word ? "''" : quoting ? "'" : "");
    return text_finish(&text, &maker->run->eval.scratch);
}

// Frees `words`.
static void set_words(Maker *maker, const char *attribute, Strings *words)
{
    vec_each(word, words)
        *word = quote_word(maker, *word);
    maker_set(maker, attribute, value_string(maker_join(maker, words, " ")));
}

static void set_old_arguments(Maker *maker, Setting setting)
{
    Text plain = {0};
    for (const char *at = setting.text; *at; at++) {
        if (*at == '"')
            maker_fail(maker, setting, "a double quote in unquoted arguments must be written \\\"");
        at += at[0] == '\\' && at[1] == '"';
        text_add_char(&plain, *at);
    }
    Strings words = maker_split(maker, text_string(&plain), BLANKS);
    maker_set(maker, "Args", value_string(maker_join(maker, &words, " ")));
    text_free(&plain);
}

void make_arguments(Maker *maker)
{
    Setting shell = maker_keyword(maker, "shell", NULL);
    Setting arguments = maker_keyword(maker, "arguments", "Args");
    if (shell.text) {
        const char *line = submit_format(maker->run, "-c %s", quote_word(maker, shell.text));
        maker_set(maker, "Arguments", value_string(line));
    } else if (arguments.text && *arguments.text == '"') {
        Strings words = read_new_syntax(maker, arguments);
        set_words(maker, "Arguments", &words);
    } else if (arguments.text) {
        set_old_arguments(maker, arguments);
    } else if (!maker_has(maker, "Args")) {
        maker_set_default(maker, "Arguments", value_string(""));
    }
}

typedef struct {
    const char *name, *entry;
    size_t position;
} Variable;

static int compare_variables(const void *left, const void *right)
{
    const Variable *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(b->position, a->position);
}

// Sorts the entries by name, and keeps the last of each name.
static void settle_variables(Maker *maker, Setting setting, Strings *entries)
{
    Vec(Variable) variables = {0};
    vec_each(entry, entries) {
        size_t length = strcspn(*entry, "=");
        if ((!length || !(*entry)[length]) && !strstr(*entry, "$$"))
            maker_fail(maker, setting, "`%s` in the environment is not NAME=VALUE", *entry);
        const char *name = arena_span(&maker->run->eval.scratch, *entry, length);
        vec_push(&variables, (Variable){name, *entry, variables.count});
    }
    vec_sort(&variables, compare_variables);
    entries->count = 0;
    vec_each(variable, &variables)
        if (variable == variables.at || strcmp(variable->name, variable[-1].name) != 0)
            vec_push(entries, variable->entry);
    vec_free(&variables);
}

void make_environment(Maker *maker)
{
    Setting setting = maker_keyword(maker, "environment", "env");
    if (!setting.text) {
        if (!maker_has(maker, "Env"))
            maker_set_default(maker, "Environment", value_string(""));
        return;
    }
    bool quoted = *setting.text == '"';
    Strings entries =
        quoted ? read_new_syntax(maker, setting) : maker_split(maker, setting.text, ";\n");
    settle_variables(maker, setting, &entries);
    if (quoted || !maker_keyword(maker, "env", NULL).text) {
        set_words(maker, "Environment", &entries);
        return;
    }
    maker_set(maker, "Env", value_string(maker_join(maker, &entries, ";")));
    maker_set(maker, "EnvDelim", value_string(";"));
}
