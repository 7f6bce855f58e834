// Text with a role for each part of it. A theme gives each role its look.
#pragma once

#include "core/base/text.h"

// clang-format off
#define ROLES(X) \
    X(TEXT, "text") X(MUTED, "muted") X(TITLE, "title") X(HEADER, "header") \
    X(SELECTED, "selected") X(BANNER, "banner") X(BADGE, "badge") X(TAB, "tab") X(KEY, "key") \
    X(GOOD, "good") X(WARNING, "warning") X(BAD, "bad") X(STAGED, "staged") \
    X(USED, "used") X(FREE, "free") X(BORROWED, "borrowed") X(LENT, "lent") \
    X(GROUP_1, "group1") X(GROUP_2, "group2") X(GROUP_3, "group3") X(GROUP_4, "group4") \
    X(GROUP_5, "group5") X(GROUP_6, "group6")
// clang-format on

#define ROLE_CONSTANT(constant, name) ROLE_##constant,
typedef enum { ROLES(ROLE_CONSTANT) ROLE_COUNT } Role;

enum { GROUP_ROLE_COUNT = ROLE_GROUP_6 - ROLE_GROUP_1 + 1 };

typedef struct {
    const char *text;
    Role role;
    bool graphic;      // part of a chart, which reverse video would turn inside out
    const char *plain; // if set, stands for `text` where there is no colour
} Span;

// Set `arena`, and zero the rest. The spans live in the arena.
typedef struct {
    Arena *arena;
    Span *at;
    size_t count, capacity;
} Line;

// These two borrow the text.
void line_push(Line *line, Span span);
void line_add(Line *line, Role role, const char *text);
void line_format(Line *line, Role role, const char *format, ...) PRINTF_LIKE(3, 4);
void line_append(Line *line, const Line *more);
// Appends `glyph` `count` times, as part of a chart.
void line_repeat(Line *line, Role role, const char *glyph, int count);
// Appends the words without their roles.
void line_text(const Line *line, Text *text);
