// SUBMIT_REQUIREMENT_*: what a job must satisfy, once it is transformed, to be queued.
#pragma once

#include "core/submit/job_ad.h"

typedef struct {
    const char *name;
    const Expr *condition;
    const Expr *reason; // may be NULL
    bool is_warning;
} SubmitRequirement;

bool submit_requirement_read(SubmitRequirement *requirement, SubmitPolicy *policy, const char *knob,
                             Error *error);
// False if the schedd refuses the job; the cause is then in the schedd's own words.
bool submit_requirement_check(const SubmitRequirement *requirement, const JobAd *job, Error *error);
