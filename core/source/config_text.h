// Writes config, so that no name or value can become another statement.
#pragma once

#include "core/config/config.h"

// Appends "NAME = RAW", or an @= block for several lines. Fails where HTCondor would read that as
// anything but this one macro with this very value.
bool config_text_add(Text *text, const char *name, const char *raw, Error *error);
// Whether two raw values differ only in how their lines are indented. NULL counts as empty.
bool config_text_same(const char *a, const char *b);
// The value less the transform that HTCondor itself appends to JOB_TRANSFORM_NAMES.
const char *config_text_less_stock(const char *name, const char *raw, Arena *arena);
