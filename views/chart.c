#include "views/chart.h"

#include <math.h>

void chart_bar(Line *line, int width, double scale, const Segment *segments, size_t count)
{
    double sum = 0;
    int drawn = 0;
    for (size_t i = 0; i < count && scale > 0; i++) {
        if (!(segments[i].amount > 0))
            continue;
        sum += segments[i].amount;
        int end = (int)fmin(width, fmax(drawn + 1, round(sum / scale * width)));
        line_repeat(line, segments[i].role, segments[i].glyph, end - drawn);
        drawn = end;
    }
}

void chart_gauge(Line *line, int width, double scale, double used, Role role)
{
    Segment segments[] = {{used, role, GLYPH_USED}, {scale - used, ROLE_FREE, GLYPH_FREE}};
    chart_bar(line, width, scale, segments, COUNT_OF(segments));
}

const char *chart_level(double fraction)
{
    // Short of the full block, so that rows of them stay apart.
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    int top = (int)COUNT_OF(levels) - 1;
    return levels[(int)fmax(0, fmin(top, round(fraction * top)))];
}

void chart_sparkline(Line *line, int width, double scale, const double *values, size_t count,
                     Role role)
{
    size_t shown = count < (size_t)width ? count : (size_t)width;
    line_repeat(line, ROLE_FREE, GLYPH_FREE, width - (int)shown);
    for (size_t i = count - shown; i < count; i++)
        line_repeat(line, values[i] > 0 ? role : ROLE_FREE,
                    chart_level(scale > 0 ? values[i] / scale : 0), 1);
}

void chart_legend(Line *line, Role role, const char *glyph, const char *meaning)
{
    line_add(line, ROLE_TEXT, line->count ? "  " : "");
    line_add(line, role, glyph);
    line_format(line, ROLE_MUTED, " %s", meaning);
}
