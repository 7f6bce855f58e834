// A temporary folder for a test's files.
#pragma once

#include "core/base/text.h"

typedef struct {
    const char *path;
    Arena arena;
} Folder;

Folder folder_create(void);
// Writes a file below it, making the folders on the way, and returns the file's path.
const char *folder_write(Folder *folder, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);
// Removes it and all that is in it.
void folder_remove(Folder *folder);
