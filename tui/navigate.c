// Moves between frames, and sends commands where they belong.
#include "tui/preferences.h"
#include "tui/state.h"

Frame *console_frame(Console *console)
{
    if (console->stack.count)
        return &console->stack.at[console->stack.count - 1];
    return &console->tabs.at[console->tab].frame;
}

void console_refresh(Console *console)
{
    Frame *frame = console_frame(console);
    frame->query.focus = frame->cursor.placed ? frame->cursor.key : 0;
    console->serial = worker_watch(console->worker, &frame->query);
    console->asked_at = milliseconds_now();
}

void console_selection_moved(Console *console)
{
    const Frame *frame = console_frame(console);
    if (frame->query.view->follows_selection && frame->cursor.placed &&
        frame->query.focus != frame->cursor.key)
        console_refresh(console);
}

// A page that is not on the screen would go stale, so it is built again on return.
static void set_page(Console *console, Page *page)
{
    console->regions.count = 0;
    worker_discard(console->worker, frame_set_page(console_frame(console), page));
}

static void open_frame(Console *console, Frame *frame, const Query *query, const char *title)
{
    frame_open(frame, query, title);
    preferences_apply_layout(console->preferences, &frame->query);
}

void console_show_tab(Console *console, size_t index)
{
    while (console_close_frame(console))
        continue;
    if (index != console->tab)
        set_page(console, NULL);
    Tab *tab = &console->tabs.at[console->tab = index];
    if (!tab->frame.query.view)
        open_frame(console, &tab->frame, &(Query){tab->command->view, .medium = MEDIUM_CONSOLE},
                   tab->command->tab);
    console_refresh(console);
}

bool console_close_frame(Console *console)
{
    if (!console->stack.count)
        return false;
    set_page(console, NULL);
    frame_free(&console->stack.at[--console->stack.count]);
    console_refresh(console);
    return true;
}

static void open_view(Console *console, const Command *command, const Query *query,
                      const char *line)
{
    vec_each(tab, &console->tabs) {
        if (tab->command == command && !query->arguments.count && !query->options.count) {
            console_show_tab(console, (size_t)(tab - console->tabs.at));
            return;
        }
    }
    set_page(console, NULL);
    vec_push(&console->stack, (Frame){0});
    open_frame(console, console_frame(console), query, line);
    console_refresh(console);
}

static bool same_option(const Query *a, const Query *b, const char *name)
{
    return string_same(query_option(a, name), query_option(b, name));
}

// Goes back to what was last shown. A page that can no longer be built must not stay up.
static void give_up(Console *console)
{
    Frame *frame = console_frame(console);
    const Query *shown = frame->page ? &frame->page->query : NULL;
    bool asked_anew = false;
    vec_each(option, &frame->query.options)
        asked_anew |= shown && !same_option(&frame->query, shown, option->name);
    if (asked_anew) {
        bool refiltered = !same_option(&frame->query, shown, "--where") ||
                          !same_option(&frame->query, shown, "--search");
        query_assign(&frame->query, shown);
        if (refiltered)
            frame_set_filter(frame, "");
        console_refresh(console);
    } else if (!console_close_frame(console)) {
        set_page(console, NULL);
        console->asked_at = 0;
    }
}

void console_receive_page(Console *console, News *news)
{
    if (news->serial != console->serial) {
        news_free(news);
    } else if (news->page) {
        set_page(console, news->page);
        news->page = NULL;
        news_free(news);
        console_selection_moved(console);
    } else {
        give_up(console);
        console_set_message(console, news);
    }
}

void console_execute(Console *console, const char *line, const char *scrap)
{
    Error error = {0};
    Query query = {.medium = MEDIUM_CONSOLE};
    const Command *command = command_parse((Words){.line = line}, &query, &error);
    if (command && command->view && !query_option(&query, "--out"))
        open_view(console, command, &query, line);
    else if (command && command->act)
        command->act(console, &query, &error);
    else if (command)
        worker_order(console->worker, command, &query, scrap);
    if (error.cause) {
        console_set_message(console, news_create(NEWS_MESSAGE));
        news_add_error(console->message, &error);
    }
    error_clear(&error);
    query_free(&query);
}

void console_set_message(Console *console, News *news)
{
    news_free(console->message);
    console->message = news;
}

void console_say(Console *console, Role role, const char *format, ...)
{
    News *news = news_create(NEWS_MESSAGE);
    va_list args;
    va_start(args, format);
    line_add(&news->text, role, arena_vformat(&news->arena, format, args));
    va_end(args);
    console_set_message(console, news);
}

bool console_is_busy(Console *console, Task *task)
{
    *task = worker_task(console->worker);
    return task->label && milliseconds_now() - task->since >= PROGRESS_DELAY;
}
