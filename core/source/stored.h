// What the formats that eyrie stores have in common. docs/file-formats.md describes them.
#pragma once

#include <jansson.h>

#include "core/base/error.h"
#include "core/base/text.h"

// {"format": FORMAT, "version": VERSION}
json_t *stored_create(const char *format, int version);
// Fails unless the document is of this format, in a version no newer than this one.
bool stored_check(const json_t *document, const char *format, int version, Error *error);
// Any JSON file; `flags` are jansson's. NULL on failure.
json_t *stored_parse(const char *path, size_t flags, Error *error);
// Reads and checks one. NULL on failure.
json_t *stored_read(const char *path, const char *format, int version, Error *error);
// Takes over the document.
bool stored_write(const char *path, json_t *document, Error *error);

// Sets a member to text that comes back byte for byte, even if it is not UTF-8; NULL sets nothing.
void stored_set_text(json_t *object, const char *key, const char *text);
// NULL if there is no such member.
const char *stored_text(const json_t *object, const char *key, Arena *arena);
// The index of the member's value among `names`, some of which may be NULL; -1 if it is none.
int stored_choice(const json_t *object, const char *key, const char *const *names, size_t count);

// Fills a folder that does not exist, or is empty, all at once: write to the draft, then finish.
const char *stored_folder_begin(const char *folder, Arena *arena, Error *error);
// If `ok`, the draft becomes the folder; else it is removed.
bool stored_folder_finish(const char *draft, const char *folder, bool ok, Error *error);
// Writes a file below the draft, with the folders that it needs.
bool stored_folder_add(const char *draft, const char *name, const char *text, Error *error);
