// The event loop.
#include "tui/console.h"

#include "tui/canvas.h"
#include "tui/complete.h"
#include "tui/keys.h"
#include "tui/preferences.h"
#include "tui/presses.h"
#include "tui/prompt.h"
#include "tui/state.h"
#include "tui/terminal.h"

enum {
    DEFAULT_SPEED = 30,
    WHEEL_ROWS = 3,
    LISTED_MATCHES = 60,
    // In milliseconds.
    PAGE_GRACE = 250, // keys typed ahead wait this long for the page that they are meant for
    BUSY_REPAINT = 100,
    IDLE_REPAINT = 10000,
    LIVE_REPAINT = 1000,
};

static void complete(Console *console)
{
    Arena arena = {0};
    const Table *table = frame_table(console_frame(console));
    const char *line = arena_format(&arena, "%s%.*s", console->filtering ? "filter " : "",
                                    (int)prompt_cursor(), prompt_text());
    Completion completion =
        complete_line(line, console->words ? &console->words->vocabulary : &(Vocabulary){0},
                      table ? table->type : NULL, &arena);
    prompt_replace(completion.length, completion.common);
    Text list = {0};
    for (size_t i = 0; i < completion.matches.count && i < LISTED_MATCHES; i++)
        text_format(&list, "%s  ", completion.matches.at[i]);
    if (completion.matches.count > 1)
        console_say(console, ROLE_MUTED, "%zu matches: %s", completion.matches.count,
                    text_string(&list));
    text_free(&list);
    vec_free(&completion.matches);
    arena_free(&arena);
}

static void run_filter(Console *console, const char *filter)
{
    char *line = mem_format("filter %s", filter);
    console_execute(console, line, NULL);
    free(line);
}

// Text filters as it is typed; an expression waits for Enter.
static void prompt_changed(Console *console, PromptState state)
{
    const char *text = state == PROMPT_CANCELLED ? "" : prompt_text();
    if (console->filtering)
        run_filter(console, state == PROMPT_EDITING && filter_is_expression(text) ? "" : text);
    else if (state == PROMPT_ACCEPTED && *text)
        console_execute(console, text, NULL);
}

static void press(Console *console, int key)
{
    if (!prompt_is_open())
        keys_press(console, key);
    else if (key == PRESS_TAB)
        complete(console);
    else
        prompt_changed(console, prompt_press(key));
}

// Pasted text is never taken for keys.
static void paste(Console *console, const char *text)
{
    if (!text || !prompt_is_open()) {
        console_say(console, ROLE_WARNING,
                    text ? "Press : or / before you paste." : "That is too long to paste.");
        return;
    }
    prompt_replace(0, text);
    prompt_changed(console, PROMPT_EDITING);
}

// A click sorts by a column or selects a row; on the selected row, it opens it.
static void click_table(Console *console, Region region, int x, int y)
{
    Frame *frame = console_frame(console);
    const Table *table = &frame->page->parts.at[region.part]->table;
    int line = y - region.y - (!table->untitled && region.height > 1);
    if (line < 0) {
        const char *column =
            table == frame->page->table ? grid_column_at(&region.grid, x - 1) : NULL;
        if (column)
            console_sort_by(console, column);
    } else if (table == frame_table(frame) &&
               region.top + (size_t)line == frame_cursor(frame)->row) {
        keys_press(console, PRESS_ENTER);
    } else {
        frame_focus(frame, region.part);
        frame_select(frame, (int64_t)region.top + line);
    }
}

static void click(Console *console, int x, int y)
{
    for (size_t i = 0; y == 1 && i < console->tabs.count; i++) {
        if (x < console->tabs.at[i].end_x) {
            console_show_tab(console, i);
            return;
        }
    }
    vec_each(region, &console->regions) {
        if (y >= region->y && y < region->y + region->height) {
            click_table(console, *region, x, y);
            return;
        }
    }
}

static void handle(Console *console, const Input *input)
{
    Frame *frame = console_frame(console);
    console_set_message(console, NULL);
    if (input->kind == INPUT_KEY)
        press(console, input->key);
    else if (input->kind == INPUT_PASTE)
        paste(console, input->paste);
    else if (input->kind == INPUT_WHEEL)
        frame_select(frame, (int64_t)frame_cursor(frame)->row + input->y * WHEEL_ROWS);
    else if (!prompt_is_open())
        click(console, input->x, input->y);
    console_selection_moved(console);
}

static void replace_news(News **kept, News *news)
{
    news_free(*kept);
    *kept = news;
}

// The clock holds on a preview, so the plan plays on a view where its effect can be seen.
static void show_effect(Console *console)
{
    if (console_frame(console)->query.view->previews)
        console_execute(
            console, console->words && console->words->vocabulary.groups.count ? "groups" : "pool",
            NULL);
}

static void hear(Console *console, News *news)
{
    switch (news->kind) {
    case NEWS_STATUS:
        replace_news(&console->status, news);
        return;
    case NEWS_VOCABULARY:
        replace_news(&console->words, news);
        return;
    case NEWS_MESSAGE:
        console_set_message(console, news);
        return;
    case NEWS_PAGE:
        console_receive_page(console, news);
        return;
    case NEWS_ABOUT:
        if (!console->tab && !console->stack.count && !prompt_is_open())
            console_execute(console, "about", NULL);
        break;
    case NEWS_APPLIED:
        show_effect(console);
        break;
    case NEWS_FATAL:
        console->over = true;
        error_set(&console->fatal, "%s", news->text.at[0].text);
        break;
    }
    news_free(news);
}

static bool awaits_page(Console *console)
{
    return !console_frame(console)->page && milliseconds_now() - console->asked_at < PAGE_GRACE;
}

static void loop(Console *console)
{
    for (bool alive = true; alive && !console->over;) {
        for (News *news; (news = worker_take_news(console->worker));)
            hear(console, news);
        Input input;
        while (!console->over && !awaits_page(console) && (input = terminal_read()).kind)
            handle(console, &input);
        bool waiting = awaits_page(console);
        if (console->over)
            return;
        if (!waiting)
            console_paint(console);
        bool busy = waiting || worker_task(console->worker).label;
        alive = terminal_wait(worker_descriptor(console->worker), !waiting,
                              busy                               ? BUSY_REPAINT
                              : source_is_live(&console->source) ? LIVE_REPAINT
                                                                 : IDLE_REPAINT);
    }
}

static void open_tabs(Console *console)
{
    size_t count;
    const Command *commands = command_table(&count);
    for (const Command *command = commands; command < commands + count; command++)
        if (command->tab)
            vec_push(&console->tabs, (Tab){.command = command});
    console_show_tab(console, 0);
}

static void close_console(Console *console)
{
    vec_each(tab, &console->tabs)
        frame_free(&tab->frame);
    vec_each(frame, &console->stack)
        frame_free(frame);
    vec_free(&console->tabs);
    vec_free(&console->stack);
    vec_free(&console->regions);
    news_free(console->status);
    news_free(console->message);
    news_free(console->words);
    arena_free(&console->painting);
}

static void run(Console *console, const Theme *theme)
{
    canvas_set_theme(theme);
    terminal_capture_mouse(!json_is_false(json_object_get(console->preferences, "mouse")));
    prompt_start();
    console->status = news_create(NEWS_STATUS);
    console->worker = worker_start(&console->source, console->paused ? 0 : console->speed);
    if (console->worker) {
        open_tabs(console);
        loop(console);
    } else {
        error_set(&console->fatal, "cannot start a thread");
    }
    prompt_stop();
    terminal_stop();
    terminal_pass_on_signal();
    if (console->worker)
        worker_stop(console->worker);
    close_console(console);
}

bool console_run(const ConsoleOptions *options, Error *error)
{
    SourceKind kind = options->source.kind;
    Console console = {options->source, .preferences = preferences_read(error),
                       .speed = DEFAULT_SPEED};
    console.paused = options->paused || (kind != SOURCE_DEMO && kind != SOURCE_SCENARIO);
    const char *name = options->theme
                           ? options->theme
                           : json_string_value(json_object_get(console.preferences, "theme"));
    Theme theme;
    bool started = console.preferences && theme_load(name ? name : DEFAULT_THEME, &theme, error) &&
                   terminal_start(error);
    if (started) {
        run(&console, &theme);
        *error = console.fatal;
    }
    json_decref(console.preferences);
    return started && !console.fatal.cause;
}
