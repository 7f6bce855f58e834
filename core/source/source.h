// Where a pool comes from.
#pragma once

#include "core/base/progress.h"
#include "core/pool/policy.h"

typedef enum { SOURCE_DEMO, SOURCE_SCENARIO, SOURCE_SNAPSHOT, SOURCE_CONFIG } SourceKind;

typedef struct {
    SourceKind kind;
    const char *place;  // a demo's name, or a folder; NULL for SOURCE_CONFIG
    const char *config; // a file that is the negotiator's config; with SOURCE_CONFIG, everyone's
} Source;

// NULL on failure or if cancelled.
Pool *source_load(const Source *source, Progress *progress, Error *error);
// The folder that it is read from; NULL if it has none.
const char *source_folder(const Source *source, Arena *arena);
// Appends the names of the built-in demos.
void source_demo_names(Arena *arena, Strings *names);
// What the source's about.txt says of it, or NULL.
const char *source_about(const Source *source, Arena *arena);
