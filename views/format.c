#include "views/format.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

const char *format_amount(Arena *arena, double amount)
{
    if (fabs(amount) >= 1e12)
        return arena_format(arena, "%.3g", amount);
    if (fabs(amount) >= 100)
        return arena_format(arena, "%.0f", amount);
    double steps = fabs(amount) < 1 ? 1000 : 10;
    return arena_format(arena, "%g", round(amount * steps) / steps + 0.0);
}

const char *format_memory(Arena *arena, double mebibytes)
{
    const char *unit = "MGTP";
    for (; mebibytes >= 1024 && unit[1]; unit++)
        mebibytes /= 1024;
    return mebibytes == 0 ? "0"
                          : arena_format(arena, "%s%c", format_amount(arena, mebibytes), *unit);
}

const char *format_duration(Arena *arena, int64_t seconds)
{
    long long span = seconds < 0 ? 0 : seconds;
    if (span < MINUTE)
        return arena_format(arena, "%llds", span);
    if (span < HOUR)
        return arena_format(arena, "%lldm", span / MINUTE);
    if (span < DAY)
        return arena_format(arena, "%lldh%02lldm", span / HOUR, span % HOUR / MINUTE);
    return arena_format(arena, "%lldd%lldh", span / DAY, span % DAY / HOUR);
}

double parse_duration(const char *text)
{
    static const char units[] = "smhdw";
    static const double lengths[] = {1, 60, 3600, 86400, 604800};
    double seconds = *text ? 0 : -1;
    while (*text) {
        size_t digits = strspn(text, "0123456789.");
        const char *unit = strchr(units, tolower((unsigned char)text[digits]));
        if (!digits || !unit)
            return -1;
        seconds += strtod(text, NULL) * (*unit ? lengths[unit - units] : 1);
        text += digits + (*unit != 0);
    }
    return seconds;
}

const char *format_clock(Arena *arena, int64_t time)
{
    struct tm parts = {0};
    localtime_r(&(time_t){time}, &parts);
    return arena_format(arena, "%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
}

const char *format_value(Arena *arena, Value value)
{
    if (value.type == VALUE_REAL && isfinite(value.real))
        return arena_format(arena, "%.15g", value.real);
    return value.type == VALUE_STRING ? value.string : value_source(value, arena);
}

const char *format_host(Arena *arena, const char *name)
{
    const char *at = strrchr(name, '@'), *host = at ? at + 1 : name;
    if (!host[strspn(host, "0123456789.")]) // an address has no domain to drop
        return name;
    return arena_span(arena, name, (size_t)(host - name) + strcspn(host, "."));
}

const char *format_user(Arena *arena, const char *name)
{
    return arena_span(arena, name, strcspn(name, "@"));
}

const char *format_member(Arena *arena, const char *submitter, const char *group)
{
    if (submitter && group && string_has_prefix_nocase(submitter, group) &&
        submitter[strlen(group)] == '.')
        submitter += strlen(group) + 1;
    return submitter ? format_user(arena, submitter) : "";
}

const char *quote_string(Arena *arena, const char *string)
{
    return value_source(value_string(string), arena);
}

const char *quote_argument(Arena *arena, const char *name)
{
    return arena_format(arena, "%s%s", *name == '-' ? "-- " : "", shell_quote(arena, name));
}

const char *suggest_nearest(Arena *arena, const char *word, const Strings *words)
{
    size_t length = strlen(word), best = length < 4 ? 2 : 3 + length / 10;
    const char *nearest = NULL;
    vec_each(candidate, words) {
        if (strlen(*candidate) + best <= length)
            continue;
        size_t distance = string_distance(word, *candidate);
        if (distance < best) {
            best = distance;
            nearest = *candidate;
        }
    }
    return nearest ? arena_format(arena, "; did you mean %s?", nearest) : "";
}
