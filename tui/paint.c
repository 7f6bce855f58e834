// Paints what surrounds the page: the banner, the tabs, messages, hints and the prompt.
#include <time.h>

#include "core/base/file.h"
#include "tui/canvas.h"
#include "tui/keys.h"
#include "tui/prompt.h"
#include "tui/state.h"
#include "views/chart.h"
#include "views/format.h"

enum { ROOMY_HEIGHT = 12, TALL_HEIGHT = 30, MOST_WARNING_LINES = 4, PROGRESS_WIDTH = 20 };

static Line new_line(Console *console)
{
    return (Line){.arena = &console->painting};
}

void console_paint_line(Console *console, int y, const Line *line, Role ground)
{
    Line clean = line_clean(line, &console->painting), fitted = new_line(console);
    while (clean.count &&
           !clean.at[clean.count - 1].text[strspn(clean.at[clean.count - 1].text, " ")])
        clean.count--;
    line_add(&fitted, ROLE_TEXT, " ");
    line_append_fitted(&fitted, &clean, canvas_width() - 1, false);
    canvas_paint(y, &fitted, ground);
}

// The right side shows if there is room for it.
static void paint_both_sides(Console *console, int y, const Line *left, const Line *right,
                             Role ground)
{
    Line line = line_clean(left, &console->painting), end = line_clean(right, &console->painting);
    int gap = canvas_width() - 2 - line_width(&line) - line_width(&end);
    if (gap >= 0) {
        line_format(&line, ROLE_TEXT, "%*s", gap, "");
        line_append(&line, &end);
    }
    console_paint_line(console, y, &line, ground);
}

// EYRIE_NOW fixes it, for tests and screenshots.
static int64_t wall_time(void)
{
    const char *fixed = getenv("EYRIE_NOW");
    return fixed ? strtoll(fixed, NULL, 10) : time(NULL);
}

// A folder that is named for its kind is better known by its parent's name.
static const char *source_name(const Console *console, Arena *arena)
{
    const Source *source = &console->source;
    const char *negotiator = console->status->status.name;
    if (source_is_live(source))
        return source->place ? source->place : negotiator ? negotiator : "local pool";
    Strings parts = {0};
    string_split(arena, source->place ? source->place : source->config, "/", &parts);
    if (parts.count > 1 && (!strcmp(parts.at[parts.count - 1], "snapshot") ||
                            !strcmp(parts.at[parts.count - 1], "setup")))
        parts.count--;
    const char *name = parts.count ? parts.at[parts.count - 1] : "/";
    vec_free(&parts);
    return name;
}

static void add_age(const Console *console, Line *line)
{
    static const char *const badges[] = {
        [SOURCE_DEMO] = " SIMULATED ",    [SOURCE_SCENARIO] = " SIMULATED ",
        [SOURCE_SNAPSHOT] = " SNAPSHOT ", [SOURCE_POOL] = " LIVE ",
        [SOURCE_URL] = " LIVE ",          [SOURCE_CONFIG] = " CONFIG "};
    const Status *status = &console->status->status;
    const char *moved = format_duration(line->arena, status->now - status->read_at);
    line_add(line, ROLE_BADGE, badges[console->source.kind]);
    if (!status->loaded || console->source.kind == SOURCE_CONFIG)
        return;
    if (source_is_live(&console->source)) {
        line_format(line, ROLE_TEXT, " %s ago",
                    format_duration(line->arena, time(NULL) - status->read_at));
        line_add(line, ROLE_TITLE, status->stale ? ", STALE" : "");
        return;
    }
    if (console->source.kind != SOURCE_SNAPSHOT) {
        line_format(line, ROLE_TEXT, " %s +%s", format_clock(line->arena, status->now), moved);
        return;
    }
    line_format(line, ROLE_TEXT, " %s old",
                format_duration(line->arena, wall_time() - status->read_at));
    if (status->now > status->read_at || status->altered)
        line_format(line, ROLE_TITLE, ", SIMULATED +%s", moved);
}

static void add_clock(Console *console, Line *line)
{
    const Status *status = &console->status->status;
    bool held = status->staged || console_frame(console)->query.view->previews;
    if (status->broken_guards) {
        line_format(line, ROLE_BADGE, " %s broken ",
                    format_count(line->arena, status->broken_guards, "guard"));
        line_add(line, ROLE_TEXT, "  ");
    }
    if (status->staged)
        line_format(line, ROLE_TITLE, "%zu staged  ", status->staged);
    if (source_is_live(&console->source))
        line_add(line, ROLE_TEXT,
                 console->source.allow_apply && console->source.kind == SOURCE_POOL ? "can apply"
                                                                                    : "read-only");
    else if (status->playing && !held)
        line_add(line, ROLE_TITLE, "playing");
    else if (console->paused || held)
        line_add(line, ROLE_TEXT, console->paused ? "paused" : "held");
    else
        line_format(line, ROLE_TEXT, "%d× speed", console->speed);
}

// The name gives way first, and the kind of data never does.
static void paint_banner(Console *console)
{
    Line age = new_line(console), clock = new_line(console), name = new_line(console),
         left = new_line(console);
    add_age(console, &age);
    add_clock(console, &clock);
    line_add(&name, ROLE_TITLE, "eyrie  ");
    line_add(&name, ROLE_TEXT, source_name(console, &console->painting));
    name = line_clean(&name, &console->painting);
    int room = canvas_width() - 6 - line_width(&age) - line_width(&clock),
        width = line_width(&name);
    if (room > (int)strlen("eyrie  ")) {
        line_append_fitted(&left, &name, width < room ? width : room, false);
        line_add(&left, ROLE_TEXT, "  ");
    }
    line_append(&left, &age);
    paint_both_sides(console, 0, &left, &clock, ROLE_BANNER);
}

// Brackets mark the tab where colour cannot. On a narrow screen only that one has its title.
static Line tab_line(Console *console, bool titled)
{
    Line line = new_line(console);
    for (size_t i = 0; i < console->tabs.count; i++) {
        const char *title = console->tabs.at[i].command->tab;
        if (i == console->tab) {
            line_format(&line, ROLE_TAB, "[%zu %s]", i + 1, title);
        } else {
            line_format(&line, ROLE_KEY, "%s%zu", i == console->tab + 1 || !i ? " " : "", i + 1);
            line_format(&line, ROLE_TEXT, "%s%s ", titled ? " " : "", titled ? title : "");
        }
        console->tabs.at[i].end_x = line_width(&line);
    }
    return line;
}

static void paint_tabs(Console *console)
{
    Line line = tab_line(console, true);
    if (line_width(&line) > canvas_width())
        line = tab_line(console, false);
    if (console->tabs.at[console->tab].end_x > canvas_width())
        line = (Line){line.arena, line.at + 2 * console->tab, 1, 1};
    canvas_paint(1, &line, ROLE_TEXT);
}

static Line trail(Console *console)
{
    const Frame *frame = console_frame(console);
    Line line = new_line(console);
    if (console->stack.count)
        line_add(&line, ROLE_MUTED, console->tabs.at[console->tab].command->tab);
    vec_each(step, &console->stack) {
        line_add(&line, ROLE_MUTED, " › ");
        line_add(&line, step == frame ? ROLE_TITLE : ROLE_MUTED, step->query.view->name);
    }
    if (console->stack.count)
        line_format(&line, ROLE_TEXT, " %s ",
                    frame->where                   ? frame->where
                    : frame->query.arguments.count ? frame->query.arguments.at[0]
                                                   : "");
    if (frame->filter)
        line_format(&line, ROLE_STAGED, "/%s", frame->filter);
    return line;
}

// Returns the cursor's column. A long line scrolls sideways.
static int paint_prompt(Console *console, int y)
{
    Arena *arena = &console->painting;
    const char *text = prompt_text(), *label = glyphs_clean(arena, prompt_label());
    const char *before = glyphs_clean(arena, arena_span(arena, text, prompt_cursor()));
    int room = canvas_width() - 2 - glyphs_width(label), excess = glyphs_width(before) - room;
    before += excess > 0 ? glyphs_fit(before, excess + 1) : 0;
    Line line = new_line(console);
    line_format(&line, ROLE_KEY, " %s", label);
    line_add(&line, ROLE_TEXT, before);
    int cursor = line_width(&line);
    line_add(&line, ROLE_TEXT, glyphs_clean(arena, text + prompt_cursor()));
    canvas_paint(y, &line, ROLE_TEXT);
    return cursor < canvas_width() ? cursor : canvas_width() - 1;
}

static void paint_hints(Console *console, int y)
{
    Frame *frame = console_frame(console);
    const Table *table = frame_table(frame);
    Line hints = new_line(console), position = new_line(console);
    if (table && table->rows.count)
        line_format(&position, ROLE_MUTED, "%zu/%zu", frame_cursor(frame)->row + 1,
                    table->rows.count);
    keys_hints(console, canvas_width() - 4 - line_width(&position), &hints);
    paint_both_sides(console, y, &hints, &position, ROLE_TEXT);
}

static Line progress_line(Console *console, const Task *task)
{
    Line line = new_line(console);
    line_format(&line, ROLE_TITLE, "%s… ", task->label);
    chart_gauge(&line, PROGRESS_WIDTH, 100, task->percent, ROLE_USED);
    line_format(&line, ROLE_TEXT, " %d%%  ", task->percent);
    line_add(&line, ROLE_KEY, "Esc");
    line_add(&line, ROLE_MUTED, " cancels");
    return line;
}

// Progress, a message or the selected row's note, above the plan's headline.
static Lines footer_lines(Console *console, bool roomy)
{
    Frame *frame = console_frame(console);
    const Table *table = frame_table(frame);
    Lines lines = {0};
    Line line = new_line(console);
    Task task;
    size_t kept = !roomy                                                       ? 0
                  : table && table->type->note && !frame->query.view->previews ? 2
                                                                               : 1,
           most = kept;
    bool busy = console_is_busy(console, &task);
    if (busy || console->message) {
        line = busy ? progress_line(console, &task) : console->message->text;
        most = roomy ? (size_t)canvas_height() / 2 : 1;
    } else {
        line_add(&line, ROLE_MUTED, frame_row_note(frame, &console->painting));
    }
    line = line_clean(&line, &console->painting);
    line_wrap(&line, canvas_width() > 2 ? canvas_width() - 2 : 1, &lines);
    lines.count = lines.count < most ? lines.count : most;
    while (lines.count < kept)
        vec_push(&lines, new_line(console));
    if (roomy && console->status->status.staged && strcmp(frame->query.view->name, "plan") != 0) {
        line = new_line(console);
        line_add(&line, ROLE_STAGED, "Plan: ");
        line_append(&line, &console->status->text);
        line_add(&line, ROLE_MUTED, console->status->text.count ? "" : "…");
        vec_push(&lines, line);
    }
    return lines;
}

// Returns the next free row.
static int paint_warning(Console *console, const char *warning, int y, bool roomy)
{
    Line line = new_line(console);
    Lines lines = {0};
    line_format(&line, ROLE_WARNING, "! %s", warning);
    line = line_clean(&line, &console->painting);
    line_wrap(&line, canvas_width() > 2 ? canvas_width() - 2 : 1, &lines);
    for (size_t i = 0; i < lines.count && i < (roomy ? MOST_WARNING_LINES : 1); i++)
        console_paint_line(console, y++, &lines.at[i], ROLE_TEXT);
    vec_free(&lines);
    return y;
}

void console_paint(Console *console)
{
    int top = 2, last = canvas_height() - 1, cursor = -1;
    bool roomy = last >= ROOMY_HEIGHT;
    arena_clear(&console->painting);
    canvas_erase();
    paint_banner(console);
    paint_tabs(console);
    if (console->status->status.warning)
        top = paint_warning(console, console->status->status.warning, top, roomy);
    Line path = trail(console);
    if ((path.count && roomy) || last >= TALL_HEIGHT)
        console_paint_line(console, top++, &path, ROLE_TEXT);
    const Page *page = console_frame(console)->page;
    if (page && page->doubts.count)
        top = paint_warning(console, page->doubts.at[0], top, roomy);
    Lines footer = footer_lines(console, roomy);
    int bottom = last - (int)footer.count;
    console_paint_page(console, top, bottom - top);
    vec_each(line, &footer)
        console_paint_line(console, bottom++, line, ROLE_TEXT);
    vec_free(&footer);
    if (prompt_is_open())
        cursor = paint_prompt(console, last);
    else
        paint_hints(console, last);
    canvas_show(last, cursor);
}
