// Writes ads in the long form. Most repeat their neighbour, so only what differs is formatted anew.
#pragma once

#include <stdio.h>

#include "core/classad/ad.h"

// Appends the attribute's line, or nothing to leave it out. The same attribute must get the same.
typedef void LineMaker(void *context, const Attribute *attribute, Text *line);

void ads_write(const Ads *ads, LineMaker *make_line, void *context, FILE *out);
