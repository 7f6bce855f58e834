// The key table, which serves dispatch, the hint line and help.
#pragma once

#include "tui/command.h"

typedef struct Binding Binding;
struct Binding {
    int keys[2];       // the second may be 0
    const char *label; // NULL if the row before speaks for it
    const char *hint;  // NULL to keep it off the hint line
    const char *help;
    const char *view; // where it applies; NULL for everywhere
    // A command line to run, or to begin on the prompt if it ends in a space or a plus; else this.
    const char *command;
    void (*press)(Console *console, int argument);
    int argument;
};

const Binding *key_table(size_t *count);
void keys_press(Console *console, int key);
// Appends the hints that apply to the view and its selected row, as far as they fit.
void keys_hints(Console *console, int width, Line *line);
