// Completes the word that a command line ends in, from the command's placeholders.
#pragma once

#include "views/table.h"
#include "views/vocabulary.h"

typedef struct {
    size_t length;      // of the end of the line that is being completed
    const char *common; // what all the matches start with; with a space, if only one is left
    Strings matches;    // sorted, each once; the caller frees it
    bool is_path;       // the word names a file or a folder
} Completion;

// `rows` is the type of the table on the screen, or NULL. Strings are in the arena, or borrowed.
Completion complete_line(const char *line, const Vocabulary *vocabulary, const RowType *rows,
                         Arena *arena);
