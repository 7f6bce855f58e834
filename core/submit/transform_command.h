// The commands of the transform language: SET, EVALSET, COPY and the rest.
#pragma once

#include "core/submit/job_ad.h"
#include "core/submit/macro_table.h"

// One transform at work on one job.
typedef struct {
    const char *knob;
    JobAd *job;
    MacroTable *macros;
    MacroSource source;
} Transforming;

// False where the schedd gives up on the job. A command that it only skips gives a warning.
bool transform_command_run(const Transforming *state, const char *line, Error *error);
