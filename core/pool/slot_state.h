// The attributes that a slot's state determines, which hide those of the ad that was read.
// Each returns whether `name` is one of its own; an undefined value then means that it is absent.
#pragma once

#include "core/pool/records.h"

bool slot_state_attribute(const SlotRecord *record, Name name, Arena *scratch, Value *value);
bool slot_resource_attribute(const SlotRecord *record, Name name, Arena *scratch, Value *value);
// "Cpus,GPU-a", or NULL if the slot is in no conflict.
const char *slot_conflict_text(const Pool *pool, const Slot *slot, Arena *scratch);
// Whether the simulation made the slot, so that the ad is its parent's.
bool slot_borrows_ad(const Pool *pool, const Slot *slot);
// Whether its Requirements are false, whatever START says.
bool slot_is_unavailable(const Pool *pool, const Slot *slot);
