// Applying to a real pool. Callers need no other check than these.
#pragma once

#include "core/source/saved_plan.h"
#include "core/source/score.h"

// Fails unless the admin has allowed it, and the source can do it.
bool live_may_apply(const Session *session, Error *error);
// Plans again on fresh data. If the approval still holds and no guard forbids it, puts all that is
// staged in force, or none of it, and opens a prediction. `overrides` is as for
// session_guards_allow. Moves `changes` to the caller.
bool live_apply(Session *session, const Approval *approval, const char *overrides,
                Progress *progress, Changes *changes, Error *error);
// Stages the reverse of the last apply that stands. Nothing else may be staged.
bool live_stage_undo(Session *session, Error *error);

// Deals with an apply that was cut short, and leaves a notice of it.
void live_recover(Session *session);
// Adds an apply's score to the journal, unless someone else has its lock.
void live_record_score(const Session *session, const Score *score);
