// What edits are called. Saved plans and the journal hold these words, so they never change.
#pragma once

#include "core/plan/edit.h"

extern const char *const edit_kind_names[EDIT_SUBMIT + 1];
// DRAIN_NONE is "cancel".
extern const char *const drain_names[DRAIN_FAST + 1];
