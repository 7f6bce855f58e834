#include "core/classad/arguments.h"

// Moves past one word, and appends it.
static bool read_word(const char **at, Text *word)
{
    bool is_quoted = false;
    for (; **at && (is_quoted || !strchr(ARGUMENT_SPACES, **at)); ++*at) {
        if (**at != '\'')
            text_add_char(word, **at);
        else if (is_quoted && (*at)[1] == '\'')
            text_add_char(word, *++*at);
        else
            is_quoted = !is_quoted;
    }
    return !is_quoted;
}

bool arguments_split(Arena *arena, const char *line, Strings *words)
{
    bool is_whole = true;
    while (*(line += strspn(line, ARGUMENT_SPACES))) {
        Text word = {0};
        is_whole = read_word(&line, &word);
        vec_push(words, text_finish(&word, arena));
    }
    return is_whole;
}

void arguments_add(Text *line, const char *word)
{
    text_add(line, line->length ? " " : "");
    text_add(line, *word ? "" : "''");
    for (bool is_quoted = false; *word || is_quoted; word++) {
        if (is_quoted != (*word && strchr(ARGUMENT_SPACES "'", *word))) {
            text_add_char(line, '\'');
            is_quoted = !is_quoted;
        }
        if (!*word)
            break;
        text_add(line, *word == '\'' ? "'" : "");
        text_add_char(line, *word);
    }
}

typedef struct {
    const char *text;
    size_t name_length, order;
} Variable;

static int compare_names(const Variable *a, const Variable *b)
{
    int order =
        memcmp(a->text, b->text, a->name_length < b->name_length ? a->name_length : b->name_length);
    return order ? order : COMPARE(a->name_length, b->name_length);
}

static int compare_variables(const void *left, const void *right)
{
    const Variable *a = left, *b = right;
    int order = compare_names(a, b);
    return order ? order : COMPARE(b->order, a->order);
}

const char *environment_settle(Strings *words)
{
    const char *malformed = NULL;
    Vec(Variable) variables = {0};
    vec_each(word, words) {
        size_t length = strcspn(*word, "=");
        if (!malformed && ((*word)[length] ? !length : !strstr(*word, "$$")))
            malformed = *word;
        vec_push(&variables, (Variable){*word, length, variables.count});
    }
    vec_sort(&variables, compare_variables);
    words->count = 0;
    vec_each(variable, &variables)
        if (variable == variables.at || compare_names(variable - 1, variable))
            vec_push(words, variable->text);
    vec_free(&variables);
    return malformed;
}
