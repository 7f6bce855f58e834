// The built-in templates that `use CATEGORY : NAME(ARGUMENTS)` names (templates.txt).
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

// Whether "CATEGORY" or "CATEGORY:NAME" is known.
bool template_exists(const char *label);
// Appends the statements of each template in `list`, such as "A, B(1, 2)", with its arguments in
// place. They live in `arena`.
bool templates_instantiate(const char *category, const char *list, Arena *arena, Strings *texts,
                           Error *error);
