#include "core/classad/times.h"

#include <ctype.h>
#include <math.h>

#include "core/classad/numbers.h"

Value time_local(int64_t seconds)
{
    struct tm local;
    bool is_known = localtime_r(&(time_t){seconds}, &local);
    return value_absolute_time(seconds, is_known ? (int32_t)local.tm_gmtoff : 0);
}

struct tm time_calendar(Value time)
{
    struct tm calendar;
    // Far enough out, the year fits no int once 1900 is added.
    if (gmtime_r(&(time_t){wrapped_sum(time.integer, time.zone_offset)}, &calendar) &&
        abs(calendar.tm_year / 2) < INT32_MAX / 4)
        return calendar;
    return (struct tm){.tm_mday = 1};
}

TimeParts time_parts(int32_t seconds)
{
    return (TimeParts){seconds / 86400, seconds % 86400 / 3600, seconds % 3600 / 60, seconds % 60};
}

Duration time_duration(double seconds)
{
    double size = fabs(seconds);
    TimeParts whole = time_parts(truncated32(size));
    return (Duration){seconds < 0, whole.days, whole.hours, whole.minutes,
                      whole.seconds + (size - floor(size))};
}

static const char *trimmed_end(const char *start, const char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return end;
}

// Takes "Z", "+0130" or "-01:30" off the end.
static bool take_zone(const char *text, const char **end, int *offset)
{
    const char *last = trimmed_end(text, *end);
    *offset = 0;
    if (last - text > 1 && tolower((unsigned char)last[-1]) == 'z')
        return true;
    size_t length = *end - text > 6 && (*end)[-3] == ':' ? 6 : 5;
    if ((size_t)(*end - text) <= length)
        return false;
    const char *sign = *end - length, *minutes = *end - 2;
    const char digits[] = {sign[1], sign[2], minutes[0], minutes[1], '\0'};
    if (!strchr("+-", *sign) || strspn(digits, "0123456789") != 4)
        return false;
    int number = (int)strtol(digits, NULL, 10);
    *offset = (number / 100 * 3600 + number % 100 * 60) * (*sign == '-' ? -1 : 1);
    *end = sign;
    return true;
}

// Skips to a digit, and reads a field of `width` characters if there is room for it.
static bool take_field(const char **at, const char *end, int width, int base, int *field)
{
    while (*at < end && !isdigit((unsigned char)**at))
        ++*at;
    if (end - *at < width)
        return false;
    int number = 0;
    for (int i = 0; i < width && isdigit((unsigned char)(*at)[i]); i++)
        number = number * 10 + (*at)[i] - '0';
    *field = number - base;
    *at += width;
    return true;
}

bool time_read_absolute(const char *text, Value *time)
{
    const char *end = text + strlen(text);
    int offset, extra;
    bool has_zone = take_zone(text, &end, &offset);
    struct tm fields = {0};
    if (!take_field(&text, end, 4, 1900, &fields.tm_year))
        return false;
    int *rest[] = {&fields.tm_mon, &fields.tm_mday, &fields.tm_hour, &fields.tm_min,
                   &fields.tm_sec};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        take_field(&text, end, 2, i == 0, rest[i]);
    if (take_field(&text, end, 1, 0, &extra))
        return false;
    struct tm local = fields;
    if (!has_zone)
        offset = time_local(mktime(&local)).zone_offset;
    *time = value_absolute_time(timegm(&fields) - offset, offset);
    return true;
}

// A relative time is read from its end, since only there is a bare number's unit known.
typedef struct {
    const char *start, *end;
} Tail;

static bool take_last(Tail *tail, const char *any_of)
{
    tail->end = trimmed_end(tail->start, tail->end);
    bool has_it = tail->end > tail->start && strchr(any_of, tail->end[-1]);
    tail->end -= has_it;
    return has_it;
}

static double take_number(Tail *tail, bool allows_fraction)
{
    const char *end = tail->end = trimmed_end(tail->start, tail->end);
    for (; tail->end > tail->start; tail->end--) {
        if (allows_fraction && tail->end[-1] == '.')
            allows_fraction = false;
        else if (!isdigit((unsigned char)tail->end[-1]))
            break;
    }
    char *digits = mem_format("%.*s", (int)(end - tail->end), tail->end);
    double number = strtod(digits, NULL);
    free(digits);
    return number;
}

bool time_read_relative(const char *text, Value *time)
{
    static const struct {
        const char *marks;
        int seconds;
    } units[] = {{"mM:", 60}, {"hH:", 3600}, {"dD+", 86400}};
    Tail tail = {text, text + strlen(text)};
    take_last(&tail, "sS");
    double seconds = take_number(&tail, true);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (take_last(&tail, units[i].marks))
            seconds += take_number(&tail, false) * units[i].seconds;
    *time = value_relative_time(take_last(&tail, "-") ? -seconds : seconds);
    return trimmed_end(tail.start, tail.end) == tail.start;
}

static void write_absolute(Value time, Text *text)
{
    struct tm at = time_calendar(time);
    int minutes = abs(time.zone_offset / 60);
    text_format(text, "%d-%02d-%02dT%02d:%02d:%02d%c%02d:%02d", at.tm_year + 1900, at.tm_mon + 1,
                at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec, time.zone_offset > 0 ? '+' : '-',
                minutes / 60, minutes % 60);
}

static void write_relative(Duration duration, Text *text)
{
    text_add(text, duration.is_negative ? "-" : "");
    if (duration.days)
        text_format(text, "%d+", duration.days);
    if (duration.days || duration.hours)
        text_format(text, "%02d:", duration.hours);
    if (duration.days || duration.hours || duration.minutes)
        text_format(text, "%02d:", duration.minutes);
    text_format(text, "%02g", duration.seconds);
}

void time_write(Value time, Text *text)
{
    if (time.type == VALUE_ABSOLUTE_TIME)
        write_absolute(time, text);
    else
        write_relative(time_duration(time.real), text);
}
