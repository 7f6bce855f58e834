#include "core/classad/builtin.h"
#include "core/classad/numbers.h"
#include "core/classad/times.h"

static Value seconds_now(const Call *call)
{
    return value_integer(call->run->eval->now);
}

static Value time_now(const Call *call)
{
    return time_local(call->run->eval->now);
}

static Value zone_now(const Call *call)
{
    return value_relative_time(time_now(call).zone_offset);
}

static Value time_of_day(const Call *call)
{
    struct tm now = time_calendar(time_now(call));
    return value_relative_time(now.tm_hour * 3600 + now.tm_min * 60 + now.tm_sec);
}

// HTCondor keeps these in 32 bits.
static bool to_seconds(Value value, int32_t *seconds)
{
    bool is_real = value.type == VALUE_REAL || value.type == VALUE_RELATIVE_TIME;
    *seconds = is_real ? truncated32(value.real) : (int32_t)value.integer;
    return is_real || value.type == VALUE_INTEGER;
}

// Only the parser reads a time from a string; one that is computed passes through.
static Value absolute_time(const Call *call)
{
    int32_t seconds, offset = 0;
    if (!call->count)
        return time_now(call);
    Value time = call->args[0];
    if (call->count == 2 && !to_seconds(call->args[1], &offset))
        return value_error();
    if (time.type == VALUE_UNDEFINED || time.type == VALUE_STRING ||
        time.type == VALUE_ABSOLUTE_TIME)
        return time;
    if (!to_seconds(time, &seconds))
        return value_error();
    if (time.type == VALUE_INTEGER && offset == -1)
        return run_fail(call->run);
    return call->count == 2 ? value_absolute_time(seconds, offset) : time_local(seconds);
}

static Value relative_time(const Call *call)
{
    Value time = call->args[0];
    switch (time.type) {
    case VALUE_INTEGER:
        return value_relative_time((int32_t)time.integer);
    case VALUE_ABSOLUTE_TIME:
        return value_relative_time((double)time.integer);
    case VALUE_REAL:
    case VALUE_RELATIVE_TIME:
        return value_relative_time(time.real);
    default:
        return time.type == VALUE_STRING ? value_relative_time(0) : value_error();
    }
}

enum { YEAR, MONTH, DAY, HOURS, MINUTES, SECONDS, DAYS, DAY_OF_YEAR, DAY_OF_WEEK };

static int calendar_field(const struct tm *at, int field)
{
    const int fields[] = {
        at->tm_year + 1900, at->tm_mon + 1, at->tm_mday, at->tm_hour, at->tm_min, at->tm_sec, 0,
        at->tm_yday,        at->tm_wday,
    };
    return fields[field];
}

static Value get_field(const Call *call)
{
    Value time = call->args[0];
    int field = call->variant;
    if (time.type == VALUE_ABSOLUTE_TIME && field != DAYS) {
        struct tm at = time_calendar(time_local(time.integer));
        return value_integer(calendar_field(&at, field));
    }
    if (time.type != VALUE_RELATIVE_TIME || field < HOURS || field > DAYS)
        return value_error();
    TimeParts parts = time_parts(truncated32(time.real));
    const int fields[] = {parts.hours, parts.minutes, parts.seconds, parts.days};
    return value_integer(fields[field - HOURS]);
}

static Value make_ad(Run *run, const char *const *names, const Value *values, size_t count)
{
    Label *labels = run_alloc(run, count, sizeof *labels);
    Value *copies = run_alloc(run, count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        labels[i] = (Label){name_of(names[i]), names[i]};
        copies[i] = values[i];
    }
    return run_nested(run, (Nested){.count = count, .labels = labels, .values = copies});
}

static Value split_absolute(Run *run, Value time)
{
    static const char *const names[] = {"Day",   "Type",   "Year",    "Hours",
                                        "Month", "Offset", "Minutes", "Seconds"};
    struct tm at = time_calendar(time);
    const Value values[] = {
        value_integer(at.tm_mday), value_string("AbsoluteTime"), value_integer(at.tm_year + 1900),
        value_integer(at.tm_hour), value_integer(at.tm_mon + 1), value_integer(time.zone_offset),
        value_integer(at.tm_min),  value_integer(at.tm_sec),
    };
    return make_ad(run, names, values, COUNT_OF(names));
}

// The sign goes on the largest part that is not zero.
static Value split_relative(Run *run, double seconds)
{
    static const char *const names[] = {"Days", "Type", "Hours", "Minutes", "Seconds"};
    Duration parts = time_duration(seconds);
    int *largest = parts.days > 0 ? &parts.days : parts.hours > 0 ? &parts.hours : &parts.minutes;
    if (parts.is_negative && *largest > 0)
        *largest = -*largest;
    else if (parts.is_negative)
        parts.seconds = -parts.seconds;
    const Value values[] = {value_integer(parts.days), value_string("RelativeTime"),
                            value_integer(parts.hours), value_integer(parts.minutes),
                            value_real(parts.seconds)};
    return make_ad(run, names, values, COUNT_OF(names));
}

static Value split_any(Run *run, Value time)
{
    if (time.type == VALUE_RELATIVE_TIME)
        return split_relative(run, time.real);
    if (time.type == VALUE_INTEGER || time.type == VALUE_REAL)
        time = time_local(time.type == VALUE_REAL ? truncated32(time.real) : time.integer);
    return time.type == VALUE_ABSOLUTE_TIME ? split_absolute(run, time) : value_error();
}

static Value split_time(const Call *call)
{
    return split_any(call->run, call->args[0]);
}

// Reads back what splitTime() gives. A part that is missing or absurd is the earliest.
static struct tm calendar_of(Run *run, const Nested *parts)
{
    static const char *const names[] = {"Year", "Month", "Day", "Hours", "Minutes", "Seconds"};
    enum { ABSURD = 1000000 };
    int fields[COUNT_OF(names)] = {1900, 1};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Value part;
        if (run_find(run, parts, name_of(names[i]), &part) &&
            (part = run_enter_apart(run, part, parts)).type == VALUE_INTEGER &&
            part.integer > -ABSURD && part.integer < ABSURD)
            fields[i] = (int)part.integer;
    }
    struct tm day = {
        .tm_year = fields[YEAR] - 1900, .tm_mon = fields[MONTH] - 1, .tm_mday = fields[DAY]};
    struct tm at = day, new_year = {.tm_year = day.tm_year, .tm_mday = 1};
    at.tm_yday = (int)((timegm(&day) - timegm(&new_year)) / 86400);
    at.tm_wday = day.tm_wday;
    at.tm_hour = fields[HOURS];
    at.tm_min = fields[MINUTES];
    at.tm_sec = fields[SECONDS];
    return at;
}

static Value format_time(const Call *call)
{
    enum { LONGEST = 1023 }; // HTCondor's limit
    Value time = call->count ? call->args[0] : time_now(call);
    Value parts = time.type == VALUE_CLASSAD ? time : split_any(call->run, time);
    if (time.type == VALUE_RELATIVE_TIME || parts.type != VALUE_CLASSAD)
        return value_error();
    struct tm at = calendar_of(call->run, parts.nested);
    char *text = run_alloc(call->run, LONGEST, 1);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" // strftime takes no arguments to mismatch
    text[strftime(text, LONGEST, call_string_or(call, 1, "%c"), &at)] = '\0';
#pragma GCC diagnostic pop
    return value_string(text);
}

static Value interval(const Call *call)
{
    Value whole = convert_to_integer(call->args[0]);
    if (whole.type != VALUE_INTEGER)
        return value_error();
    TimeParts parts = time_parts((int32_t)whole.integer);
    Text text = {0};
    if (parts.days)
        text_format(&text, "%d+%02d:%02d:%02d", parts.days, abs(parts.hours), abs(parts.minutes),
                    abs(parts.seconds));
    else if (parts.hours)
        text_format(&text, "%d:%02d:%02d", parts.hours, abs(parts.minutes), abs(parts.seconds));
    else if (parts.minutes)
        text_format(&text, "%d:%02d", parts.minutes, abs(parts.seconds));
    else
        text_format(&text, "%d", parts.seconds);
    return call_finish_text(call, &text);
}

const Builtin time_builtins[] = {
    {"time", "", seconds_now, .dependencies = EXPR_READS_CLOCK},
    {"currentTime", "", time_now, .dependencies = EXPR_READS_CLOCK},
    {"timeZoneOffset", "", zone_now, .dependencies = EXPR_READS_CLOCK},
    {"dayTime", "", time_of_day, .dependencies = EXPR_READS_CLOCK},
    {"absTime", "|aa", absolute_time, .dependencies = EXPR_READS_CLOCK},
    {"relTime", "a", relative_time, .rule = ARGS_UNDEFINED_WINS},
    {"getYear", "a", get_field, .variant = YEAR},
    {"getMonth", "a", get_field, .variant = MONTH},
    {"getDayOfYear", "a", get_field, .variant = DAY_OF_YEAR},
    {"getDayOfMonth", "a", get_field, .variant = DAY},
    {"getDayOfWeek", "a", get_field, .variant = DAY_OF_WEEK},
    {"getDays", "a", get_field, .variant = DAYS},
    {"getHours", "a", get_field, .variant = HOURS},
    {"getMinutes", "a", get_field, .variant = MINUTES},
    {"getSeconds", "a", get_field, .variant = SECONDS},
    {"splitTime", "a", split_time, .rule = ARGS_UNDEFINED_WINS},
    {"formatTime", "|as", format_time, .dependencies = EXPR_READS_CLOCK},
    {"interval", "a", interval, .rule = ARGS_PLAIN},
    {0},
};
