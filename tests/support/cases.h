// The cases recorded from real HTCondor, which `make build/cases` unpacks. EYRIE_CASES names
// another folder of them.
#pragma once

#include <jansson.h>

#include "core/source/session.h"

// Appends each case's folder, in order.
void cases_list(Arena *arena, Strings *folders);
// The folder of the case of that name.
const char *case_folder(Arena *arena, const char *name);
// Opens its snapshot or its setup, and stages its change. The strings that the session needs go
// in `arena`. NULL on failure.
Session *case_open(Arena *arena, const char *folder, SourceKind kind, Error *error);
// Its outcome.json. The caller releases it.
json_t *case_outcome(const char *folder);
