// Charts that fill a line to a given width. Shape carries their meaning, as well as colour.
#pragma once

#include "views/line.h"

#define GLYPH_USED "█"
#define GLYPH_BORROWED "▓"
#define GLYPH_LENT "░"
#define GLYPH_FREE "·"
#define GLYPH_CLOSED "×"

typedef struct {
    double amount;
    Role role;
    const char *glyph;
} Segment;

// Segments end to end, where `scale` is the whole width. One that is not empty is never hidden,
// while there is room.
void chart_bar(Line *line, int width, double scale, const Segment *segments, size_t count);
// `used` of `scale`, and the rest dotted.
void chart_gauge(Line *line, int width, double scale, double used, Role role);
// The last `width` values, the newest on the right, where `scale` is the full height.
void chart_sparkline(Line *line, int width, double scale, const double *values, size_t count,
                     Role role);
// A block whose height is the fraction.
const char *chart_level(double fraction);
// Appends one entry of a legend.
void chart_legend(Line *line, Role role, const char *glyph, const char *meaning);
