// Arithmetic that C leaves undefined, with the results that HTCondor gets on x86-64.
// Private to core/classad.
#pragma once

#include <stdint.h>

static inline int64_t wrapped_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapped_difference(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline int64_t wrapped_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static inline int64_t truncated(double real)
{
    return real >= -0x1p63 && real < 0x1p63 ? (int64_t)real : INT64_MIN;
}

static inline int32_t truncated32(double real)
{
    return real >= -0x1p31 && real < 0x1p31 ? (int32_t)real : INT32_MIN;
}
