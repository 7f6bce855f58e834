// Where a pool comes from.
#pragma once

#include "core/base/progress.h"
#include "core/pool/policy.h"

typedef enum {
    SOURCE_DEMO,
    SOURCE_SCENARIO,
    SOURCE_SNAPSHOT,
    SOURCE_POOL,
    SOURCE_URL,
    SOURCE_CONFIG,
} SourceKind;

typedef struct {
    SourceKind kind;
    const char *place;  // a demo, folder, host or URL; NULL for SOURCE_CONFIG and the local pool
    const char *config; // a file that is the negotiator's config; with SOURCE_CONFIG, everyone's
    bool allow_apply;   // without it, a real pool is read-only
} Source;

static inline bool source_is_live(const Source *source)
{
    return source->kind == SOURCE_POOL || source->kind == SOURCE_URL;
}

// The local pool if HTCondor's tools are on PATH; else the campus demo.
Source source_default(void);
// The folder that it is read from; NULL if it has none.
const char *source_folder(const Source *source, Arena *arena);
// Appends the names of the built-in demos.
void source_demo_names(Arena *arena, Strings *names);
// What the source's about.txt says of it, or NULL.
const char *source_about(const Source *source, Arena *arena);
