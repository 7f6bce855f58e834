// Reads what HTCondor's tools print with -long, -long:new, -json or -jsonl.
#pragma once

#include "core/classad/ad.h"

// An ad that could not be read whole. The store owns both members.
typedef struct {
    const Ad *ad; // what could be read of it
    const char *cause;
} BadAd;

typedef Vec(BadAd) BadAds;

// These append to `ads`, which the store owns. The format is told from the first bytes.
// Errors have the file, the line and the cause.
bool ads_read_file(Store *store, const char *path, Ads *ads, Error *error);
// Streams a file or a pipe to its end; `label` names it in errors.
bool ads_read_descriptor(Store *store, int descriptor, const char *label, Ads *ads, Error *error);
// The same, but an ad with an attribute that cannot be read goes to `bad`. Needs an `error`.
bool ads_read_sifting(Store *store, int descriptor, const char *label, Ads *ads, BadAds *bad,
                      Error *error);
