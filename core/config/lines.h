// Splits config text into logical lines: trimmed, with continuations joined.
#pragma once

#include "core/base/text.h"

// Set `next`, and free `line` at the end.
typedef struct {
    const char *next;
    int lines_read;
    bool old_comments; // a `#` means nothing within a continuation, and a comment can be continued
    Text line;
    int first_line; // the number of the physical line on which `line` starts
} Lines;

// The next logical line, which may be blank or a comment; NULL at the end. It lasts until the next.
char *lines_next(Lines *lines);
