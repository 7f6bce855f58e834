// Arguments and environments have an old syntax, bare, and a new one, in double quotes.
#include "core/classad/arguments.h"

#include "core/submit/steps.h"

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

static Strings read_new_syntax(Maker *maker, Setting setting)
{
    Strings words = {0};
    Text inside = {0};
    const char *rest = read_quoted(setting.text, &inside);
    if (!rest || rest[strspn(rest, ARGUMENT_SPACES)])
        maker_fail(maker, setting,
                   "%s must end at its closing double quote; write \"\" for one inside",
                   setting.name);
    if (!arguments_split(&maker->run->eval.scratch, text_string(&inside), &words))
        maker_fail(maker, setting, "%s has a single quote that is never closed", setting.name);
    text_free(&inside);
    return words;
}

// Frees `words`.
static void set_words(Maker *maker, const char *attribute, Strings *words)
{
    Text line = {0};
    vec_each(word, words)
        arguments_add(&line, *word);
    maker_set(maker, attribute, value_string(text_string(&line)));
    text_free(&line);
    vec_free(words);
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
    Strings words = maker_split(maker, text_string(&plain), ARGUMENT_SPACES);
    maker_set(maker, "Args", value_string(maker_join(maker, &words, " ")));
    text_free(&plain);
}

void make_arguments(Maker *maker)
{
    Setting shell = maker_keyword(maker, "shell", NULL);
    Setting arguments = maker_keyword(maker, "arguments", "Args");
    if (shell.text) {
        Strings words = {0};
        vec_push(&words, "-c");
        vec_push(&words, shell.text);
        set_words(maker, "Arguments", &words);
    } else if (arguments.text && *arguments.text == '"') {
        Strings words = read_new_syntax(maker, arguments);
        set_words(maker, "Arguments", &words);
    } else if (arguments.text) {
        set_old_arguments(maker, arguments);
    } else if (!maker_has(maker, "Args")) {
        maker_set_default(maker, "Arguments", value_string(""));
    }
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
    const char *malformed = environment_settle(&entries);
    if (malformed)
        maker_fail(maker, setting, "`%s` in the environment is not NAME=VALUE", malformed);
    if (quoted || !maker_keyword(maker, "env", NULL).text) {
        set_words(maker, "Environment", &entries);
        return;
    }
    maker_set(maker, "Env", value_string(maker_join(maker, &entries, ";")));
    maker_set(maker, "EnvDelim", value_string(";"));
}
