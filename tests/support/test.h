// What every unit test includes: cmocka, after the headers that it needs.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// The product's error convention takes the name; tests use fail_msg.
#undef fail
#undef fail_msg
#define fail_msg(...) \
    (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), __builtin_trap())

#define TEST(name) static void name(void **state __attribute__((unused)))
