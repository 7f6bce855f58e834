// Numbers, times and names as people read them. Results live in the arena.
#pragma once

#include "core/classad/value.h"

// "12", "0.25", "14.2", "1204"
const char *format_amount(Arena *arena, double amount);
// "512M", "7.5G"
const char *format_memory(Arena *arena, double mebibytes);
// "45s", "12m", "2h22m", "3d4h"
const char *format_duration(Arena *arena, int64_t seconds);
// The seconds in "90", "15m", "1.5h" or "1d12h"; negative if it is none of these.
double parse_duration(const char *text);
// "14:05:09", in the local zone.
const char *format_clock(Arena *arena, int64_t time);
// A string as it is; anything else as ClassAd source.
const char *format_value(Arena *arena, Value value);
// "slot1@node1" for "slot1@node1.example.org".
const char *format_host(Arena *arena, const char *name);
// "physics.ann" for "physics.ann@example.org".
const char *format_user(Arena *arena, const char *name);
// "ann", if the group is "physics". Either may be NULL.
const char *format_member(Arena *arena, const char *submitter, const char *group);
// The string as a ClassAd literal.
const char *quote_string(Arena *arena, const char *string);
// A name as a command's first argument, which cannot be taken for an option.
const char *quote_argument(Arena *arena, const char *name);
// "; did you mean X?" for the nearest of the words, or "" if none is near.
const char *suggest_nearest(Arena *arena, const char *word, const Strings *words);
