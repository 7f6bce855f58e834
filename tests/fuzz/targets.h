// What `make fuzz` feeds, and what `make test` replays. A target aborts when it finds a fault.
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

typedef struct {
    const char *name;
    void (*run)(Arena *arena);
    // The files that an input's parts are written to, in order. A line "%%" divides the parts.
    const char *files;
} FuzzTarget;

// Ends with a NULL name.
extern const FuzzTarget fuzz_targets[];

void fuzz_run(const FuzzTarget *target, const char *bytes, size_t size);

// The target's own folder. Whatever path an input names, it reaches only the files here.
const char *fuzz_folder(void);
// The file of the same base name in that folder.
const char *fuzz_path(Arena *arena, const char *path);
// The file's text, or "" if it is not text.
char *fuzz_text(Arena *arena, const char *name);
// Checks that there is a message if and only if the call failed, and clears it. Returns `ok`.
bool fuzz_outcome(bool ok, Error *error);

void fuzz_expression(Arena *arena);
void fuzz_long_ads(Arena *arena);
void fuzz_bracketed_ads(Arena *arena);
void fuzz_json_ads(Arena *arena);
void fuzz_config(Arena *arena);
void fuzz_map(Arena *arena);
void fuzz_submit(Arena *arena);
void fuzz_line(Arena *arena);
void fuzz_commands(Arena *arena);
void fuzz_stored(Arena *arena);
void fuzz_snapshot(Arena *arena);
