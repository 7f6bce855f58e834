// Commands that only the console has.
#include <errno.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/source/config_text.h"
#include "tui/canvas.h"
#include "tui/glyphs.h"
#include "tui/handlers.h"
#include "tui/preferences.h"
#include "tui/state.h"
#include "tui/terminal.h"
#include "tui/user_files.h"
#include "views/format.h"

static void set_option(Console *console, const char *name, const char *value)
{
    query_set_option(&console_frame(console)->query, name, value);
    console_refresh(console);
}

bool act_filter(Console *console, const Query *query, Error *error)
{
    const char *filter = query->arguments.count ? query_argument(query, 0) : "";
    if (filter_is_expression(filter) && !expr_parse(store_lasting(), filter, error)) {
        error_prefix(error, "in the filter %s", filter);
        return false;
    }
    frame_set_filter(console_frame(console), filter);
    console_refresh(console);
    return true;
}

bool act_sort(Console *console, const Query *query, Error *error)
{
    (void)error;
    console_frame(console)->cursor = (Cursor){0};
    set_option(console, "--sort", query_argument(query, 0));
    return true;
}

bool act_columns(Console *console, const Query *query, Error *error)
{
    (void)error;
    Query *shown = &console_frame(console)->query;
    const char *keys = query_argument(query, 0), *before = query_option(shown, "--columns");
    if (keys && before && strchr("+-", *keys))
        keys = arena_format(&shown->strings, "%s,%s", before, keys);
    set_option(console, "--columns", keys);
    return true;
}

bool act_layout(Console *console, const Query *query, Error *error)
{
    const Query *shown = &console_frame(console)->query;
    bool reset = !strcmp(query_argument(query, 0), "reset");
    if (reset) {
        set_option(console, "--columns", NULL);
        set_option(console, "--sort", NULL);
    }
    console_say(console, ROLE_TEXT, "The layout of %s is %s.", shown->view->name,
                reset ? "reset" : "saved");
    return preferences_save_layout(console->preferences, shown, error);
}

bool act_theme(Console *console, const Query *query, Error *error)
{
    Theme theme;
    const char *name = query_argument(query, 0);
    if (!theme_load(name, &theme, error))
        return false;
    canvas_set_theme(&theme);
    return preferences_save(console->preferences, NULL, "theme", json_text(name), error);
}

bool act_mouse(Console *console, const Query *query, Error *error)
{
    bool on = !strcmp(query_argument(query, 0), "on");
    terminal_capture_mouse(on);
    return preferences_save(console->preferences, NULL, "mouse", json_boolean(on), error);
}

bool act_pause(Console *console, const Query *query, Error *error)
{
    (void)query;
    if (!check_simulated(&console->source, error))
        return false;
    console->paused = !console->paused;
    worker_set_speed(console->worker, console->paused ? 0 : console->speed);
    return true;
}

bool act_speed(Console *console, const Query *query, Error *error)
{
    enum { FASTEST = 3600 };
    int speed = (int)strtol(query_argument(query, 0), NULL, 10);
    if (!check_simulated(&console->source, error))
        return false;
    if (speed > FASTEST)
        return fail(error, "the clock runs at most %d times as fast; use advance for more",
                    FASTEST);
    console->paused = false;
    worker_set_speed(console->worker, console->speed = speed);
    return true;
}

bool act_quit(Console *console, const Query *query, Error *error)
{
    (void)query, (void)error;
    console->over = console->warned || !console->status->status.staged;
    console->warned = true;
    console_say(console, ROLE_WARNING, "Edits are staged. Quit again to drop them.");
    return true;
}

// `set` is the command that would set the selected knob to its present value. NULL on failure.
static const char *draft_text(const Query *set, Arena *arena, Error *error)
{
    char *name = arena_string(arena, query_argument(set, 0)), *value = strchr(name, '=');
    *value++ = '\0';
    Text text = {0};
    text_format(&text, "# Config for %s, read last. What is saved here is staged.\n",
                glyphs_defuse(arena, query_option(set, "--on")));
    bool ok = config_text_add(&text, string_trim(name), string_trim(value), error);
    const char *draft = text_finish(&text, arena);
    return ok ? draft : NULL;
}

static bool write_draft(char *path, const char *text, Error *error)
{
    if (!user_make_folders(path, error))
        return false;
    int file = mkstemps(path, (int)strlen(".conf"));
    bool written = file >= 0 && dprintf(file, "%s", text) >= 0;
    if (!written)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return written;
}

// A file that cannot be staged is kept, so that the typing is not lost; the error names it.
static bool edit_and_stage(Console *console, const Query *set, Arena *arena, Error *error)
{
    char *path = arena_string(arena, user_state_path(arena, "edit-XXXXXX.conf"));
    const char *draft = draft_text(set, arena, error);
    if (!draft || !write_draft(path, draft, error))
        return false;
    bool edited = terminal_edit(path, error);
    const char *saved = file_read_text(arena, path, NULL);
    if (saved && !strcmp(saved, draft))
        unlink(path);
    else if (edited)
        console_execute(console,
                        arena_format(arena, "stage --on %s %s",
                                     shell_quote(arena, query_option(set, "--on")),
                                     shell_quote(arena, path)),
                        path);
    return edited;
}

bool act_edit(Console *console, const Query *query, Error *error)
{
    (void)query;
    Arena arena = {0};
    Query set = {0};
    const char *line = frame_row_command(console_frame(console), ACTION_EDIT, &arena);
    const Command *command = line ? command_parse((Words){.line = line}, &set, NULL) : NULL;
    bool done = command && command->run == run_set
                    ? edit_and_stage(console, &set, &arena, error)
                    : fail(error, "select a knob, a group or a limit first");
    query_free(&set);
    arena_free(&arena);
    return done;
}
