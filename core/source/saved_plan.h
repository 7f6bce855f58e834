// What an admin approved: the edits, the policy that they were planned on, and the evictions.
#pragma once

#include <jansson.h>

#include "core/source/session.h"

typedef struct {
    json_t *policy; // a digest of each config and map file that was read
    size_t evictions;
} Approval;

// Those that the edits cause, at once or when a retirement ends.
size_t plan_evictions(const Plan *plan);
Approval approval_of(const Session *session, const Plan *plan);
// Fails if the session's policy has changed since, or its plan evicts more.
bool approval_holds(const Approval *approval, const Session *session, const Plan *plan,
                    Error *error);
void approval_free(Approval *approval);

bool saved_plan_write(const Session *session, const Plan *plan, const char *path, Error *error);
// Stages the file's edits and guards, if its approval holds. Nothing else may be staged.
bool saved_plan_stage(Session *session, const char *path, Progress *progress, Error *error);
