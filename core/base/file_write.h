// Writes files so that a reader, or a crash, finds the old content or the new and nothing between.
#pragma once

#include <stdio.h>

#include "core/base/error.h"

// Prints a file's content. Write errors are left on the stream.
typedef void FileWriter(const void *context, FILE *out);

// Replaces the file, or what its symbolic link names, keeping its mode and owner.
bool file_replace_with(const char *path, FileWriter *writer, const void *context, Error *error);
bool file_replace(const char *path, const char *text, Error *error);
// These are quicker, for a file that no one reads yet: they are not atomic, and do not wait for the
// disk.
bool file_write_with(const char *path, FileWriter *writer, const void *context, Error *error);
bool file_write(const char *path, const char *text, Error *error);
// It is no failure if there is no such file.
bool file_remove(const char *path, Error *error);
// Makes the folders that the file `path` is to be in.
bool file_make_folders(const char *path, Error *error);
// Removes a folder and all that is in it.
void file_remove_tree(const char *path);
