// The terminal: curses, signals and input. It is restored however the program ends.
#pragma once

#include "core/base/error.h"

// A key is a character, or one of these.
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_HELP,
    PRESS_META = 0x200000, // added to a character
};

#define CONTROL(letter) ((letter)&0x1f)

typedef enum { INPUT_NONE, INPUT_KEY, INPUT_PASTE, INPUT_CLICK, INPUT_WHEEL } InputKind;

typedef struct {
    InputKind kind;
    int key;
    int x, y;          // of a click; the wheel's `y` is its notches, downwards
    const char *paste; // lasts until the next read; NULL if it was too long
} Input;

// Call it before any thread starts, so that signals come to terminal_wait.
bool terminal_start(Error *error);
void terminal_stop(void);
void terminal_capture_mouse(bool capture);

// Waits for a key, a signal, `descriptor`, or the time to pass. It sees to resizing and
// suspending. Returns false once the terminal is gone or a signal asks the program to end.
bool terminal_wait(int descriptor, bool for_keys, int milliseconds);
// Does not wait. Ctrl-C comes as a key.
Input terminal_read(void);
// Gives the terminal to $VISUAL or $EDITOR until it ends.
bool terminal_edit(const char *path, Error *error);
// Ends the program by the signal that asked for it, if one did.
void terminal_pass_on_signal(void);
