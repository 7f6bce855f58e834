#include "tui/terminal.h"

#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.h"

enum { KEY_PASTE_BEGIN = KEY_MAX + 1, KEY_PASTE_END, ESCAPE_DELAY = 25, LONGEST_PASTE = 1 << 16 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static struct {
    SCREEN *screen;
    int signals, ending_signal;
    bool interrupted, pasting;
    Text paste;
    struct sigaction before_crash[NSIG];
} terminal;

static void bracket_pastes(bool on)
{
    fputs(on ? "\033[?2004h" : "\033[?2004l", stdout);
    fflush(stdout);
}

static void leave(void)
{
    if (terminal.screen && !isendwin()) {
        bracket_pastes(false);
        endwin();
    }
}

static void fit_window(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resizeterm(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

static void come_back(void)
{
    refresh();
    bracket_pastes(true);
    fit_window();
}

// Not safe in a handler, but the program is lost anyway, and the user's shell need not be.
static void crash(int number)
{
    sigaction(number, &terminal.before_crash[number], NULL);
    leave();
    raise(number);
}

static void watch_signals(void)
{
    static const int watched[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGWINCH, SIGTSTP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&set, watched[i]);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    terminal.signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = crash},
                  &terminal.before_crash[crashes[i]]);
}

bool terminal_start(Error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return fail(error,
                    "the console needs a terminal; without one, give a command such as pool");
    terminal.screen = newterm(NULL, stdout, stdin);
    if (terminal.screen && !tigetstr("cup"))
        terminal_stop();
    if (!terminal.screen)
        return fail(error, "the console cannot run on the terminal type %s",
                    getenv("TERM") ? getenv("TERM") : "(TERM is not set)");
    watch_signals();
    atexit(leave);
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY);
    define_key("\033[200~", KEY_PASTE_BEGIN);
    define_key("\033[201~", KEY_PASTE_END);
    bracket_pastes(true);
    mouseinterval(0);
    return true;
}

void terminal_stop(void)
{
    leave();
    delscreen(terminal.screen);
    terminal.screen = NULL;
    text_free(&terminal.paste);
}

void terminal_capture_mouse(bool capture)
{
    // Without the release, curses drops a press that it closely follows.
    mmask_t events = BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED;
    mousemask(capture ? events : 0, NULL);
}

// Lets a signal that is kept for terminal_wait have its usual effect.
static void deliver(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    signal(number, SIG_DFL);
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

void terminal_pass_on_signal(void)
{
    if (terminal.ending_signal)
        deliver(terminal.ending_signal);
}

static int next_signal(void)
{
    struct signalfd_siginfo info;
    return read(terminal.signals, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

static void handle_signal(int number)
{
    if (number == SIGWINCH) {
        fit_window();
    } else if (number == SIGTSTP) {
        leave();
        deliver(SIGTSTP);
        come_back();
    } else if (number == SIGINT) {
        terminal.interrupted = true;
    } else {
        terminal.ending_signal = number;
    }
}

bool terminal_wait(int descriptor, bool for_keys, int milliseconds)
{
    struct pollfd watched[] = {{STDIN_FILENO, for_keys ? POLLIN : 0, 0},
                               {terminal.signals, POLLIN, 0},
                               {descriptor, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), terminal.ending_signal ? 0 : milliseconds);
    for (int number; (number = next_signal());)
        handle_signal(number);
    // SIGHUP may never come.
    return !terminal.ending_signal && !(watched[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

// One key code can stand for several events, such as a quick press and its release.
static Input mouse_input(void)
{
    Input input = {0};
    for (MEVENT event; getmouse(&event) == OK;) {
        if (event.bstate & BUTTON1_PRESSED)
            return (Input){INPUT_CLICK, .x = event.x, .y = event.y};
        if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
            input = (Input){INPUT_WHEEL, .y = input.y + (event.bstate & BUTTON4_PRESSED ? -1 : 1)};
    }
    return input;
}

static Input function_key(int code)
{
    static const int keys[][2] = {
        {KEY_UP, PRESS_UP},           {KEY_DOWN, PRESS_DOWN},   {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},     {KEY_HOME, PRESS_HOME},   {KEY_END, PRESS_END},
        {KEY_DC, PRESS_DELETE},       {KEY_F(1), PRESS_HELP},   {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_ENTER, PRESS_ENTER}, {KEY_BACKSPACE, PRESS_BACKSPACE},
    };
    if (code == KEY_PASTE_BEGIN || code == KEY_PASTE_END) {
        terminal.pasting = code == KEY_PASTE_BEGIN;
        if (!terminal.pasting)
            return (Input){INPUT_PASTE, .paste = text_string(&terminal.paste)};
        text_truncate(&terminal.paste, 0);
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] == code)
            return (Input){INPUT_KEY, .key = keys[i][1]};
    return code == KEY_MOUSE ? mouse_input() : (Input){0};
}

// An Esc with more on its heels is a key with Alt held, or a sequence that curses does not know,
// whose characters must not be taken for keys.
static Input after_escape(void)
{
    wint_t code;
    int kind = get_wch(&code);
    if (kind == OK && code == '[') {
        while (get_wch(&code) == OK && (code < '@' || code > '~'))
            continue;
        return (Input){0};
    }
    if (kind == OK && code && code < 0x80 && strchr("bdf", (int)code))
        return (Input){INPUT_KEY, .key = PRESS_META | (int)code};
    if (kind == OK)
        unget_wch((wchar_t)code);
    else if (kind == KEY_CODE_YES)
        ungetch((int)code);
    return (Input){INPUT_KEY, .key = PRESS_ESCAPE};
}

Input terminal_read(void)
{
    if (terminal.interrupted) {
        terminal.interrupted = terminal.pasting = false;
        return (Input){INPUT_KEY, .key = CONTROL('C')};
    }
    Input input = {0};
    wint_t code;
    for (int kind; !input.kind && (kind = get_wch(&code)) != ERR;) {
        if (kind == KEY_CODE_YES)
            input = function_key((int)code);
        else if (!terminal.pasting)
            input = code == PRESS_ESCAPE ? after_escape() : (Input){INPUT_KEY, .key = (int)code};
        else if (terminal.paste.length <= LONGEST_PASTE)
            text_format(&terminal.paste, "%lc", code < ' ' ? L' ' : code);
    }
    if (input.kind == INPUT_PASTE && terminal.paste.length > LONGEST_PASTE)
        input.paste = NULL;
    return input;
}

static bool run_editor(const char *path, Error *error)
{
    // The shell splits the variable, which may hold options; the path stays one word.
    const char *words[] = {"sh", "-c", "eval \"exec ${VISUAL:-${EDITOR:-vi}}\" '\"$1\"'",
                           "sh", path, NULL};
    posix_spawnattr_t attributes;
    sigset_t none;
    pid_t editor;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int status = posix_spawn(&editor, "/bin/sh", NULL, &attributes, (char **)words, environ);
    posix_spawnattr_destroy(&attributes);
    if (status)
        return fail(error, "cannot start the editor: %s", strerror(status));
    // If the editor is suspended, so is its whole job, and the shell resumes them together.
    while (waitpid(editor, &status, WUNTRACED) == editor && WIFSTOPPED(status))
        deliver(SIGTSTP);
    return status == 0 || fail(error, "the editor failed, so nothing is staged");
}

bool terminal_edit(const char *path, Error *error)
{
    leave();
    bool edited = run_editor(path, error);
    for (int number; (number = next_signal());) // keys that were meant for the editor
        if (number == SIGTERM || number == SIGHUP)
            terminal.ending_signal = number;
    come_back();
    return edited;
}
