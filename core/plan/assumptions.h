// What a plan could not know, as sentences.
#pragma once

#include "core/plan/plan.h"

// Choices among equals that a run made, which the real negotiator may make otherwise.
// A zeroed one is empty and ready.
typedef struct {
    size_t chain; // preempting matches in a row that had equals
    Event last;
    size_t chosen, candidates;    // over all the chains that ended with equals left
    bool many;                    // there were more candidates than are counted
    const char *tied, *tied_with; // submitters of equal priority, of whom the first took a slot
    const char *turn_of, *turn_tied_with;
    const char *contested; // a machine that this cycle has matched to several submitters
    const char *raced;     // the first to refuse a claim in such a cycle
    bool overran;          // some evaluation ran out of work, which HTCondor's never do
    JobKey costly;         // the job that was being matched when the first did, if any was
} Ties;

void ties_hear(void *context, const Event *event, Engine *engine);
// `plan` has its futures.
void assumptions_list(Plan *plan, Ties *ties);
