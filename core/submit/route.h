// A transform in the old form, that of a job router's route: an ad whose copy_*, delete_*, set_*
// and eval_set_* attributes say what to do to the jobs that meet its Requirements.
#pragma once

#include "core/submit/job_ad.h"

typedef struct Route Route;

// It lives in `store` and `arena`. NULL if the text is not an ad.
const Route *route_read(const char *text, Store *store, Arena *arena, Error *error);
void route_apply(const Route *route, JobAd *job);
