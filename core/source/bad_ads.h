// One bad ad must not hide a whole live pool, so it is left out, counted and named.
#pragma once

#include "core/classad/ad_reader.h"
#include "core/source/survey.h"

// Moves to `bad` the slots or jobs that a pool cannot be made from.
void bad_ads_sift(AdKind kind, Ads *ads, BadAds *bad);
// Fails if an answer has only bad ads, and none of them so much as a name.
bool bad_ads_check_answer(AdKind kind, const Ads *ads, const BadAds *bad, Error *error);
// A sentence that counts them and names the first few; NULL if there are none.
const char *bad_ads_describe(AdKind kind, const BadAds *bad, Arena *arena);
