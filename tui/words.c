#include "tui/words.h"

#include <string.h>

#define BLANKS " \t\r\n"

// Returns where the word ends, or NULL.
static const char *scan_word(const char *c, Text *word)
{
    char quote = 0;
    for (; *c && (quote || !strchr(BLANKS, *c)); c++) {
        if (*c == quote)
            quote = 0;
        else if (!quote && (*c == '\'' || *c == '"'))
            quote = *c;
        else if (*c == '\\' && c[1] && (!quote || (quote == '"' && strchr("\"\\$`", c[1]))))
            text_add_char(word, *++c);
        else
            text_add_char(word, *c);
    }
    return quote ? NULL : c;
}

bool words_next(Words *words, Arena *arena, const char **word, Error *error)
{
    *word = NULL;
    if (!words->line) {
        if (words->count) {
            *word = *words->list++;
            words->count--;
        }
        return true;
    }
    const char *start = words->line + strspn(words->line, BLANKS);
    if (!*start)
        return true;
    Text text = {0};
    const char *end = scan_word(start, &text);
    *word = text_finish(&text, arena);
    if (!end)
        return fail(error, "a quote is not closed in %s", start);
    words->line = end;
    return true;
}

const char *words_rest(Words *words, Arena *arena)
{
    Text rest = {0};
    text_add(&rest, words->line ? words->line : "");
    for (size_t i = 0; i < words->count; i++)
        text_format(&rest, " %s", words->list[i]);
    *words = (Words){.line = ""};
    return string_trim(text_finish(&rest, arena));
}
