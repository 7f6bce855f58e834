#include "tui/canvas.h"

#include <curses.h>

#include "tui/glyphs.h"

static Theme current;
static bool coloured;

static Style style_over(Style style, Style under)
{
    style.foreground = style.foreground == COLOUR_UNSET ? under.foreground : style.foreground;
    style.background = style.background == COLOUR_UNSET ? under.background : style.background;
    return style;
}

static Style text_style(void)
{
    return style_over(current.styles[ROLE_TEXT], (Style){COLOUR_DEFAULT, COLOUR_DEFAULT, 0});
}

// A bar that sets only a background keeps the colours of what lies on it. Any other bar takes
// them over, except for charts and for roles with a ground of their own.
static Style style_of(Span span, Role ground)
{
    Style own = current.styles[span.role], bar = current.styles[ground];
    bool tinted = bar.foreground == COLOUR_UNSET && !(bar.effects & STYLE_REVERSE);
    bool stands_out = span.role == ROLE_BADGE || span.role == ROLE_TAB;
    if (ground == ROLE_TEXT || stands_out || (span.graphic && !tinted))
        return style_over(own, text_style());
    if (tinted)
        own.background = bar.background;
    else
        own = (Style){bar.foreground, bar.background, own.effects & STYLE_BOLD};
    own.effects |= bar.effects;
    return style_over(own, text_style());
}

static int pair_of(Style style)
{
    if (!coloured)
        return 0;
    int foreground = colour_reduce(style.foreground, COLORS),
        background = colour_reduce(style.background, COLORS);
    // With few colours, two shades can become one.
    if (foreground == background && foreground >= 0)
        foreground = background == COLOR_BLACK ? COLOR_WHITE : COLOR_BLACK;
    int pair = alloc_pair(foreground, background);
    return pair < 0 ? 0 : pair;
}

static void use_style(Style style)
{
    static const attr_t effects[] = {A_BOLD, A_DIM, A_UNDERLINE, A_REVERSE};
    attr_t attributes = A_NORMAL;
    for (size_t i = 0; i < COUNT_OF(effects); i++)
        attributes |= style.effects >> i & 1 ? effects[i] : 0;
    attr_set(attributes, (short)pair_of(style), NULL);
}

void canvas_set_theme(const Theme *theme)
{
    const char *no_colour = getenv("NO_COLOR");
    current = *theme;
    if (!has_colors() || (no_colour && *no_colour))
        theme_load(COLOURLESS_THEME, &current, NULL);
    coloured = theme_has_colour(&current) && has_colors() && start_color() == OK;
    if (coloured)
        use_default_colors();
    glyphs_use_colour(coloured);
    canvas_forget();
}

int canvas_width(void)
{
    return COLS;
}

int canvas_height(void)
{
    return LINES;
}

void canvas_paint(int y, const Line *line, Role ground)
{
    int x = 0;
    if (move(y, 0) == ERR)
        return;
    vec_each(span, line) {
        size_t length = glyphs_fit(span->text, COLS - x);
        use_style(style_of(*span, ground));
        addnstr(span->text, (int)length);
        x += glyphs_width(span->text);
        if (span->text[length] || x >= COLS)
            return;
    }
    use_style(style_of((Span){.role = ROLE_TEXT}, ground));
    hline(' ', COLS - x);
}

void canvas_erase(void)
{
    for (int y = 0; y < LINES; y++)
        canvas_paint(y, &(Line){0}, ROLE_TEXT);
}

void canvas_show(int cursor_y, int cursor_x)
{
    curs_set(cursor_x >= 0);
    move(cursor_y, cursor_x < 0 ? 0 : cursor_x);
    refresh();
}

void canvas_forget(void)
{
    clearok(curscr, true);
}
