// SCHEDD_ROUND_ATTR_*: the schedd rounds some numbers up, and keeps the originals as NAME_RAW.
#pragma once

#include "core/submit/job_ad.h"

bool roundings_read(SubmitPolicy *policy, Error *error);
// As job_ad_set, with the rounding that the policy has for the attribute.
void rounding_set(JobAd *ad, Name name, Value value);
