// Names of attributes and knobs, interned without regard to ASCII case for the life of the
// process. Names are small, dense numbers, so they can index arrays. Thread-safe.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/known_names.h"

typedef uint32_t Name;

// The names that code refers to are constants: NAME_Cpus, NAME_Requirements.
#define NAME_CONSTANT(name) NAME_##name,
enum { NAME_NONE, KNOWN_NAMES(NAME_CONSTANT) KNOWN_NAME_COUNT };

Name name_of(const char *string);
Name name_of_span(const char *start, size_t length);
// name_of(prefix + rest)
Name name_joined(const char *prefix, const char *rest);
// The spelling that was seen first.
const char *name_text(Name name);

// One lasting copy of each string, letter case kept, so that pointers compare.
// For sets that stay small: users, hosts, file names.
const char *intern(const char *string);
