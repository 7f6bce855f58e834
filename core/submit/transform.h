// JOB_TRANSFORM_*: the schedd's edits to each new job.
#pragma once

#include "core/submit/job_ad.h"
#include "core/submit/macro_table.h"
#include "core/submit/route.h"

typedef struct {
    const char *knob;
    const Expr *requirements; // NULL if it applies to every job
    const char *statements;
    const Route *route; // in place of both, if it is written as an ad
} Transform;

// Reads transform->knob, which is set. The policy owns what it makes.
bool transform_read(Transform *transform, SubmitPolicy *policy, Error *error);
// `macros` are the temporary ones, which last from each of a job's transforms to the next.
bool transform_apply(const Transform *transform, JobAd *job, MacroTable *macros, Error *error);
