// What a startd takes from its config for one slot, at start and at each reconfig.
// A `slot_type` of 0 is the default layout's. A dynamic slot has its parent's type and id.
#pragma once

#include "core/classad/ad.h"
#include "core/config/config.h"

// Appends each attribute once, parsed in store_lasting(): Start, Rank, SlotWeight, all of
// STARTD_ATTRS and so on, and those that the startd evaluates but keeps to itself, such as PREEMPT.
bool slot_policy_attributes(const Config *config, int slot_type, int slot_id, Attributes *out,
                            Error *error);
// Whether the startd shows others an attribute that slot_policy_attributes gave.
bool slot_policy_is_advertised(const Config *config, int slot_type, int slot_id, Name name);
// SLOT_TYPE_n_NAME if that is set, else NAME; expanded, and NULL if it comes to nothing.
const char *slot_type_value(const Config *config, int slot_type, const char *name, Arena *arena);
// The knob that slot_type_value reads, for config_boolean, config_number and config_find.
const char *slot_type_knob(const Config *config, int slot_type, const char *name, Arena *arena);
// SLOT_TYPE_n_NAME as a boolean, for the likes of BACKFILL that have no unprefixed form.
bool slot_type_flag(const Config *config, int slot_type, const char *name, bool fallback);
bool slot_type_is_partitionable(const Config *config, int slot_type);
bool slot_type_has_consumption_policy(const Config *config, int slot_type);
// What the slot's name has before the `@`: "slot1".
const char *slot_short_name(const Config *config, int slot_type, int slot_id, Arena *arena);
