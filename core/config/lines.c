#include "core/config/lines.h"

#include <ctype.h>
#include <string.h>

// Adds one physical line, and returns whether the logical line goes on.
static bool add_physical_line(Lines *lines)
{
    Text *line = &lines->line;
    const char *start = lines->next, *end = strchrnul(start, '\n');
    lines->next = end + (*end == '\n');
    lines->lines_read++;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    bool is_comment = start < end && *start == '#' && !lines->old_comments;
    bool continues = line->length > 0;
    // Of a comment within a continuation, HTCondor keeps the last character, backslash or not.
    if (is_comment && continues)
        start = end - 1;
    text_add_span(line, start, (size_t)(end - start));
    if (!line->length || line->bytes[line->length - 1] != '\\')
        return false;
    text_truncate(line, line->length - 1);
    return continues || !is_comment;
}

char *lines_next(Lines *lines)
{
    if (!*lines->next)
        return NULL;
    text_truncate(&lines->line, 0);
    lines->first_line = lines->lines_read + 1;
    while (add_physical_line(lines) && *lines->next)
        continue;
    return lines->line.bytes;
}
