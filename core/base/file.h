// Reads files, from disk or from those compiled in: "builtin:examples/condo/negotiator.conf".
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

#define BUILTIN_PREFIX "builtin:"

typedef struct {
    const char *path;
    size_t size;
    const char *bytes;
} BuiltinFile;

// Made by tools/embed; ends with a NULL path.
extern const BuiltinFile builtin_files[];

enum { TEXT_FILE_LIMIT = 64 << 20 };

// The whole of a text file, terminated, less a byte order mark; NULL on failure.
char *file_read_text(Arena *arena, const char *path, Error *error);
// The same with the mark, for the files that HTCondor reads too: it takes the mark for text.
char *file_read_verbatim(Arena *arena, const char *path, Error *error);
// 0 if the text does not start with one.
size_t byte_order_mark_length(const char *text);
// Appends all that is left to read, up to the limit.
bool file_read_descriptor(int descriptor, Text *text, Error *error);
// Refuses text whose first line ends in a bare CR, since all of it would pass for one line.
bool file_check_line_ends(const char *text, Error *error);
bool file_exists(const char *path);
bool folder_exists(const char *path);
// Appends the paths of a folder's entries in byte order, less hidden ones; none if it is missing.
void folder_list(Arena *arena, const char *path, Strings *paths);
