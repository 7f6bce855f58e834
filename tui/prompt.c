#include "tui/prompt.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "tui/terminal.h"
#include "tui/user_files.h"

enum { HISTORY_LINES = 1000 };

static struct {
    bool open, remembers;
    PromptState state;
    Text fed, accepted;
    size_t read;
    const char *history_path;
    Arena arena;
} prompt;

static int input_available(void)
{
    return prompt.read < prompt.fed.length;
}

// If readline wants more than the key that it was given, it is told to give up.
static int next_byte(FILE *stream)
{
    (void)stream;
    return input_available() ? (unsigned char)prompt.fed.bytes[prompt.read++] : CONTROL('G');
}

static void draw_nothing(void)
{
}

void prompt_start(void)
{
    rl_readline_name = "eyrie";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    rl_getc_function = next_byte;
    rl_input_available_hook = input_available;
    rl_redisplay_function = draw_nothing;
    rl_inhibit_completion = 1;
    rl_outstream = fopen("/dev/null", "we");
    prompt.history_path = user_state_path(&prompt.arena, "history");
    using_history();
    stifle_history(HISTORY_LINES);
    history_truncate_file(prompt.history_path, HISTORY_LINES);
    read_history(prompt.history_path);
}

static void close_prompt(void)
{
    rl_callback_sigcleanup();
    rl_free_line_state();
    rl_callback_handler_remove();
    prompt.open = false;
}

void prompt_stop(void)
{
    if (prompt.open)
        close_prompt();
    text_free(&prompt.fed);
    text_free(&prompt.accepted);
    arena_free(&prompt.arena);
}

// Appended at once, so that several consoles share one history.
static void remember(const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!*line || (last && !strcmp(last->line, line)))
        return;
    add_history(line);
    if (!user_make_folders(prompt.history_path, NULL))
        return;
    int file =
        open(prompt.history_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        dprintf(file, "%s\n", line);
        close(file);
    }
}

static void accept_line(char *line)
{
    prompt.state = line ? PROMPT_ACCEPTED : PROMPT_CANCELLED;
    text_truncate(&prompt.accepted, 0);
    text_add(&prompt.accepted, line ? string_trim(line) : "");
    free(line);
}

void prompt_open(const char *label, const char *text, bool remembers)
{
    prompt.open = true;
    prompt.remembers = remembers;
    prompt.state = PROMPT_EDITING;
    rl_callback_handler_install(label, accept_line);
    rl_variable_bind("revert-all-at-newline", "on");
    rl_insert_text(text);
}

bool prompt_is_open(void)
{
    return prompt.open;
}

static bool recalls_history(int key)
{
    return key == PRESS_UP || key == PRESS_DOWN || key == CONTROL('P') || key == CONTROL('N') ||
           key == CONTROL('R');
}

// Whole characters and whole sequences, since a search is upset by parts.
static void feed(int key)
{
    static const char *const sequences[] = {"\033[A", "\033[B", "\033[D",
                                            "\033[C", "\033[H", "\033[F"};
    text_truncate(&prompt.fed, 0);
    prompt.read = 0;
    if (key >= PRESS_UP && key <= PRESS_END)
        text_add(&prompt.fed, sequences[key - PRESS_UP]);
    else if (key == PRESS_DELETE && rl_end)
        text_add_char(&prompt.fed, CONTROL('D'));
    else if (key & PRESS_META)
        text_format(&prompt.fed, "\033%c", key & ~PRESS_META);
    else if (key < PRESS_UP)
        text_format(&prompt.fed, "%lc", (unsigned)key);
    while (input_available() && prompt.state == PROMPT_EDITING)
        rl_callback_read_char();
}

PromptState prompt_press(int key)
{
    if (key == PRESS_ESCAPE || key == CONTROL('C'))
        prompt.state = PROMPT_CANCELLED;
    else if (prompt.remembers || !recalls_history(key))
        feed(key);
    if (prompt.state == PROMPT_ACCEPTED && prompt.remembers)
        remember(text_string(&prompt.accepted));
    if (prompt.state != PROMPT_EDITING)
        close_prompt();
    return prompt.state;
}

void prompt_replace(size_t length, const char *text)
{
    int start = rl_point - (int)length;
    rl_delete_text(start, rl_point);
    rl_point = start;
    rl_insert_text(text);
}

const char *prompt_label(void)
{
    return rl_display_prompt ? rl_display_prompt : "";
}

const char *prompt_text(void)
{
    return prompt.open ? rl_line_buffer : text_string(&prompt.accepted);
}

size_t prompt_cursor(void)
{
    return (size_t)rl_point;
}
