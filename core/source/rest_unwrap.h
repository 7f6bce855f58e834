// htcondor-restd wraps each ad: [{"classad": AD, ...}, ...].
#pragma once

#include <stdio.h>

#include "core/base/error.h"

// Copies the ads to `lines`, and rewinds it. They are not parsed here, since a JSON parser would
// refuse the whole list for one bad value.
bool rest_unwrap(FILE *body, FILE *lines, Error *error);
