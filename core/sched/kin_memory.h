// What an engine remembers of kins (see kin.h) from one cycle to the next.
#pragma once

#include "core/classad/ad.h"

// An attribute of a kin.
typedef struct {
    enum { STORED_UNREAD, STORED_VALUE, STORED_MISSING, STORED_DIFFERS } kind;
    Value value;
} Stored;

// A zeroed one is empty and ready.
typedef struct {
    Map ids;
    Vec(Vec(Stored)) by_name;
} KinMemory;

void kin_memory_free(KinMemory *memory);
