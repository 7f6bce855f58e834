// Seeded random scenarios, which mix every kind of slot, job and policy that the engine knows.
#pragma once

#include "core/source/session.h"
#include "tests/support/folder.h"

// Writes a scenario into the folder, opens it, and stages a few edits.
Session *random_pool_open(Folder *folder, uint64_t seed);
