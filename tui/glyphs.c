#include "tui/glyphs.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

static bool unicode = true, coloured;

static const struct {
    wchar_t glyph;
    const char *ascii;
} fallbacks[] = {
    {L'█', "#"},  {L'▓', "+"}, {L'░', "-"}, {L'·', "."}, {L'×', "x"}, {L'●', "*"},
    {L'→', "->"}, {L'…', "~"}, {L'│', "|"}, {L'├', "|"}, {L'└', "`"}, {L'◂', "<"},
    {L'›', ">"},  {L'▲', "^"}, {L'▼', "v"}, {L'▁', "_"}, {L'▂', "."}, {L'▃', ":"},
    {L'▄', "-"},  {L'▅', "="}, {L'▆', "*"}, {L'▇', "#"},
};

void glyphs_start(void)
{
    unicode = setlocale(LC_CTYPE, "") && !strcmp(nl_langinfo(CODESET), "UTF-8");
    // Ads and config are UTF-8 whatever the terminal is.
    if (!unicode)
        setlocale(LC_CTYPE, "C.UTF-8");
}

void glyphs_use_colour(bool colour)
{
    coloured = colour;
}

// An invalid byte stands alone, as a control.
static size_t decode(const char *text, wchar_t *glyph)
{
    *glyph = (unsigned char)*text;
    if (*glyph < 0x80)
        return 1;
    size_t length = mbrtowc(glyph, text, MB_CUR_MAX, &(mbstate_t){0});
    if (length <= MB_CUR_MAX)
        return length;
    *glyph = 0;
    return 1;
}

static bool is_dangerous(wchar_t c)
{
    return c < ' ' || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

// What stands for the glyph, or NULL if it may stay.
static const char *replacement(wchar_t glyph, bool on_terminal)
{
    if (glyph == '\t' || glyph == '\n')
        return " ";
    if (is_dangerous(glyph))
        return "?";
    if (glyph < 0x80 || !on_terminal)
        return NULL;
    if (unicode)
        return wcwidth(glyph) < 0 ? "?" : NULL;
    for (size_t i = 0; i < COUNT_OF(fallbacks); i++)
        if (fallbacks[i].glyph == glyph)
            return fallbacks[i].ascii;
    return "?";
}

static const char *replace_all(Arena *arena, const char *text, bool on_terminal)
{
    Text clean = {0};
    const char *copied = text;
    for (const char *c = text; *c;) {
        wchar_t glyph;
        size_t length = decode(c, &glyph);
        const char *other = replacement(glyph, on_terminal);
        if (other) {
            text_add_span(&clean, copied, (size_t)(c - copied));
            text_add(&clean, other);
            copied = c + length;
        }
        c += length;
    }
    if (copied == text)
        return text;
    text_add(&clean, copied);
    return text_finish(&clean, arena);
}

const char *glyphs_defuse(Arena *arena, const char *text)
{
    return replace_all(arena, text, false);
}

const char *glyphs_clean(Arena *arena, const char *text)
{
    return replace_all(arena, text, true);
}

Line line_clean(const Line *line, Arena *arena)
{
    Line clean = {.arena = arena};
    vec_each(span, line) {
        const char *text = glyphs_clean(arena, span->plain && !coloured ? span->plain : span->text);
        line_push(&clean, (Span){arena_string(arena, text), span->role, .graphic = span->graphic});
    }
    return clean;
}

// Stops before the glyph that would pass `*width`, and leaves the cells that are still free.
static size_t advance(const char *text, int *width)
{
    const char *c = text;
    while (*c) {
        wchar_t glyph;
        size_t length = decode(c, &glyph);
        int cells = glyph >= ' ' && glyph < 0x7f ? 1 : abs(wcwidth(glyph));
        if (cells > *width)
            break;
        *width -= cells;
        c += length;
    }
    return (size_t)(c - text);
}

int glyphs_width(const char *text)
{
    int left = INT32_MAX;
    advance(text, &left);
    return INT32_MAX - left;
}

size_t glyphs_fit(const char *text, int width)
{
    return advance(text, &width);
}

int line_width(const Line *line)
{
    int width = 0;
    vec_each(span, line)
        width += glyphs_width(span->text);
    return width;
}

static void pad(Line *line, int width)
{
    if (width > 0)
        line_format(line, ROLE_TEXT, "%*s", width, "");
}

static void push_start(Line *line, Span span, size_t length)
{
    span.text = arena_span(line->arena, span.text, length);
    line_push(line, span);
}

void line_append_fitted(Line *out, const Line *line, int width, bool to_right)
{
    int slack = width - line_width(line), room = width - 1;
    if (slack >= 0) {
        pad(out, to_right ? slack : 0);
        line_append(out, line);
        pad(out, to_right ? 0 : slack);
        return;
    }
    for (const Span *span = line->at; width > 0; span++) {
        size_t length = advance(span->text, &room);
        push_start(out, *span, length);
        if (span->text[length]) {
            line_add(out, span->role, glyphs_clean(out->arena, "…"));
            pad(out, room);
            return;
        }
    }
}

// How much of the text goes on a line with `room` left; nothing, if it is better to start afresh.
static size_t break_point(const char *text, int room, bool fresh)
{
    size_t fits = glyphs_fit(text, room), length = fits;
    if (!text[fits])
        return fits;
    while (length && text[length] != ' ')
        length--;
    if (length || !fresh)
        return length;
    return fits ? fits : decode(text, &(wchar_t){0});
}

void line_wrap(const Line *line, int width, Lines *lines)
{
    Line current = {.arena = line->arena};
    vec_each(each, line) {
        for (Span span = *each; *span.text;) {
            size_t length = break_point(span.text, width - line_width(&current), !current.count);
            push_start(&current, span, length);
            span.text += length;
            if (*span.text) {
                vec_push(lines, current);
                current = (Line){.arena = line->arena};
                span.text += strspn(span.text, " ");
            }
        }
    }
    if (current.count)
        vec_push(lines, current);
}
