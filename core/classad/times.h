// Absolute and relative times, and their text. Private to core/classad.
#pragma once

#include <time.h>

#include "core/classad/value.h"

// Each part has the sign of the whole.
typedef struct {
    int days, hours, minutes, seconds;
} TimeParts;

typedef struct {
    bool is_negative;
    int days, hours, minutes;
    double seconds;
} Duration;

static inline Value value_absolute_time(int64_t seconds, int32_t zone_offset)
{
    return (Value){.type = VALUE_ABSOLUTE_TIME, .zone_offset = zone_offset, .integer = seconds};
}

static inline Value value_relative_time(double seconds)
{
    return (Value){.type = VALUE_RELATIVE_TIME, .real = seconds};
}

// The moment, in the local time zone.
Value time_local(int64_t seconds);
// What the clock and calendar show at an absolute time, in its own zone.
struct tm time_calendar(Value time);
TimeParts time_parts(int32_t seconds);
Duration time_duration(double seconds);
bool time_read_absolute(const char *text, Value *time);
bool time_read_relative(const char *text, Value *time);
// "2026-03-16T09:30:00+01:00" or "1+02:03:04".
void time_write(Value time, Text *text);
