// Slots of one machine that are alike in everything but their state. What their ads and config say
// is looked up once for all of them, and once for all of an engine's cycles.
#pragma once

#include "core/pool/records.h"

// An attribute of a kin.
typedef struct {
    bool is_read;
    Origin origin;
    Value value;   // as slot_attribute_origin gives it
    uint64_t hash; // of that, for ORIGIN_STORED
} Stored;

// One attribute, over all the kins that the engine has met while it was asked for.
typedef struct {
    Name name;
    Vec(Stored) by_kin;
    size_t kins_read;
    unsigned origins;     // a bit for each that some kin has
    bool uneven;          // some two slots may differ in it
    bool has_expressions; // if so, what they read together is in the next two
    References references;
    unsigned flags;
    Map seen;    // expressions and references
    Stored last; // of the kin that was read last
} Column;

typedef struct {
    Id example;      // an offer of the present cycle, or NO_ID
    bool may_retire; // its MaxJobRetirementTime may be more than 0
} Kin;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Kin) all;
    Map ids; // by storage key
    Vec(Column *) by_name;
} Kins;

Column *kins_column(Kins *kins, Name name);
void kins_free(Kins *kins);

// NULL unless it is known that the whole kin has this.
static inline const Stored *kins_stored(const Kins *kins, Name name, Id kin)
{
    const Column *column = name < kins->by_name.count ? kins->by_name.at[name] : NULL;
    const Stored *stored = column && kin < column->by_kin.count ? &column->by_kin.at[kin] : NULL;
    return stored && stored->is_read && stored->origin <= ORIGIN_STORED ? stored : NULL;
}
