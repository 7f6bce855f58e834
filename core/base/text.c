#include "core/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static char *extend(Text *text, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = (text->length + length) * 2 + 32;
        text->bytes = mem_resize(text->bytes, text->capacity, 1);
    }
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

void text_add_span(Text *text, const char *start, size_t length)
{
    char *end = extend(text, length);
    if (length)
        memcpy(end, start, length);
}

void text_add(Text *text, const char *string)
{
    text_add_span(text, string, strlen(string));
}

void text_add_char(Text *text, char c)
{
    *extend(text, 1) = c;
}

void text_vformat(Text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    vsnprintf(extend(text, length), length + 1, format, again);
    va_end(again);
}

void text_format(Text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vformat(text, format, args);
    va_end(args);
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_truncate(Text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

char *text_finish(Text *text, Arena *arena)
{
    char *string = arena_span(arena, text->bytes, text->length);
    text_free(text);
    return string;
}

void text_free(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}

void string_split(Arena *arena, const char *string, const char *separators, Strings *words)
{
    while (*(string += strspn(string, separators))) {
        size_t length = strcspn(string, separators);
        vec_push(words, arena_span(arena, string, length));
        string += length;
    }
}

void string_split_trimmed(Arena *arena, const char *string, const char *separators, Strings *words)
{
    while (*(string += strspn(string, separators))) {
        size_t length = strcspn(string, separators);
        const char *word = string_trim(arena_span(arena, string, length));
        if (*word)
            vec_push(words, word);
        string += length;
    }
}

void strings_format(Strings *strings, Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vec_push(strings, arena_vformat(arena, format, args));
    va_end(args);
}

void strings_format_once(Strings *strings, Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *string = arena_vformat(arena, format, args);
    va_end(args);
    vec_each(known, strings)
        if (strcmp(*known, string) == 0)
            return;
    vec_push(strings, string);
}

char *strings_join(Arena *arena, const Strings *strings, const char *separator)
{
    Text text = {0};
    vec_each(string, strings)
        text_format(&text, "%s%s", string == strings->at ? "" : separator, *string);
    return text_finish(&text, arena);
}

char *string_cut(char *string, char separator)
{
    char *at = strchr(string, separator);
    if (at)
        *at++ = '\0';
    return at;
}

bool strings_have_nocase(const Strings *strings, const char *string)
{
    vec_each(member, strings)
        if (strcasecmp(*member, string) == 0)
            return true;
    return false;
}

char *string_trim(char *string)
{
    while (isspace((unsigned char)*string))
        string++;
    char *end = string + strlen(string);
    while (end > string && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return string;
}

bool string_has_prefix_nocase(const char *string, const char *prefix)
{
    return strncasecmp(string, prefix, strlen(prefix)) == 0;
}

bool string_has_suffix_nocase(const char *string, const char *suffix)
{
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcasecmp(string + length - tail, suffix) == 0;
}

int string_order(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int string_order_nocase(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_beside(Arena *arena, const char *file, const char *path)
{
    int folder = *path == '/' ? 0 : (int)(path_base(file) - file);
    return arena_format(arena, "%.*s%s", folder, file, path);
}

size_t string_distance(const char *a, const char *b)
{
    size_t length = strlen(b), *costs = mem_zeroed(length + 1, sizeof *costs);
    for (size_t j = 0; j <= length; j++)
        costs[j] = j;
    for (; *a; a++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t swap =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            size_t gap = 1 + (costs[j] < costs[j - 1] ? costs[j] : costs[j - 1]);
            diagonal = costs[j];
            costs[j] = swap < gap ? swap : gap;
        }
    }
    size_t distance = costs[length];
    free(costs);
    return distance;
}

const char *format_count(Arena *arena, size_t count, const char *noun)
{
    return arena_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

bool is_identifier_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

const char *shell_quote(Arena *arena, const char *word)
{
    const char *c = word;
    while (is_identifier_char(*c) || (*c && strchr("-.@:/+", *c)))
        c++;
    if (*word && !*c)
        return word;
    Text text = {0};
    text_add_char(&text, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            text_add(&text, "'\\'");
        text_add_char(&text, *word);
    }
    text_add_char(&text, '\'');
    return text_finish(&text, arena);
}

bool string_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}
