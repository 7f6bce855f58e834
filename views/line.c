#include "views/line.h"

#include <string.h>

void line_push(Line *line, Span span)
{
    if (!span.text || !*span.text)
        return;
    if (line->count == line->capacity) {
        line->capacity = line->capacity ? line->capacity * 2 : 4;
        Span *grown = arena_new(line->arena, Span, line->capacity);
        if (line->count)
            memcpy(grown, line->at, line->count * sizeof *grown);
        line->at = grown;
    }
    line->at[line->count++] = span;
}

void line_add(Line *line, Role role, const char *text)
{
    line_push(line, (Span){.text = text, .role = role});
}

void line_format(Line *line, Role role, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    line_add(line, role, arena_vformat(line->arena, format, args));
    va_end(args);
}

void line_append(Line *line, const Line *more)
{
    vec_each(span, more)
        line_push(line, *span);
}

void line_repeat(Line *line, Role role, const char *glyph, int count)
{
    Text text = {0};
    for (int i = 0; i < count; i++)
        text_add(&text, glyph);
    line_push(line, (Span){.text = text_finish(&text, line->arena), .role = role, .graphic = true});
}

void line_text(const Line *line, Text *text)
{
    vec_each(span, line)
        text_add(text, span->plain ? span->plain : span->text);
}
