// A growable string, and the few string helpers that libc lacks. A zeroed Text is empty.
#pragma once

#include <stdbool.h>

#include "core/base/arena.h"
#include "core/base/vec.h"

typedef struct {
    char *bytes; // terminated once anything has been added
    size_t length, capacity;
} Text;

void text_add(Text *text, const char *string);
void text_add_span(Text *text, const char *start, size_t length);
void text_add_char(Text *text, char c);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(Text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);
NEVER_NULL const char *text_string(const Text *text);
void text_truncate(Text *text, size_t length);
// Moves the string into `arena` and frees `text`.
NEVER_NULL char *text_finish(Text *text, Arena *arena);
void text_free(Text *text);

// What separates the items of HTCondor's string lists.
#define LIST_SEPARATORS ", \t\r\n"
#define WHITE_SPACE " \t\r\n\v\f"

// Appends the non-empty runs between any of `separators`; they live in `arena`.
void string_split(Arena *arena, const char *string, const char *separators, Strings *words);
// The same, with each run trimmed; blank ones are left out.
void string_split_trimmed(Arena *arena, const char *string, const char *separators, Strings *words);
// Appends a formatted string, which lives in `arena`.
void strings_format(Strings *strings, Arena *arena, const char *format, ...) PRINTF_LIKE(3, 4);
// The same, unless it is there already.
void strings_format_once(Strings *strings, Arena *arena, const char *format, ...) PRINTF_LIKE(3, 4);
NEVER_NULL char *strings_join(Arena *arena, const Strings *strings, const char *separator);
// Cuts `string` at its first `separator`, and returns what follows; NULL if there is none.
char *string_cut(char *string, char separator);
// Either may be NULL.
bool string_same(const char *a, const char *b);
bool strings_have_nocase(const Strings *strings, const char *string);
// Skips leading white space and cuts trailing white space in place.
char *string_trim(char *string);
bool string_has_prefix_nocase(const char *string, const char *prefix);
bool string_has_suffix_nocase(const char *string, const char *suffix);
// For vec_sort on Strings.
int string_order(const void *a, const void *b);
int string_order_nocase(const void *a, const void *b);
// What follows the last slash.
const char *path_base(const char *path);
// `path` as seen from the folder of `file`.
const char *path_beside(Arena *arena, const char *file, const char *path);
// Levenshtein's, without regard to letter case.
size_t string_distance(const char *a, const char *b);
// The string as one word for a shell; it is itself if it needs no quotes.
const char *shell_quote(Arena *arena, const char *word);
// "1 job", "6 jobs"
const char *format_count(Arena *arena, size_t count, const char *noun);
// A letter, a digit or an underscore.
bool is_identifier_char(char c);
