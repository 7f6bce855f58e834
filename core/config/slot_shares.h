// Divides a machine's resources among its slots, as SLOT_TYPE_n and NUM_SLOTS_TYPE_n say.
#pragma once

#include "core/config/inventory.h"

// A slot's part of one resource.
typedef struct {
    double amount;
    bool is_automatic;      // an equal part of what the others leave
    const Expr *constraint; // on devices; may be NULL
    const Device **devices;
    size_t device_count;
} Share;

typedef struct {
    int type;
    bool is_backfill, has_fractional_cpus;
    Share *shares; // one for each stock
} SlotShares;

typedef Vec(SlotShares) Division;

// Appends the slots in the order of their ids. What they point to lives in the inventory.
bool machine_divide(const Config *config, Inventory *inventory, Division *slots, Error *error);
