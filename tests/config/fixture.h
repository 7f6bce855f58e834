// What the config tests share.
#pragma once

#include "tests/support/test.h"

#include "core/config/config.h"

static inline Config *config_of(const char *text)
{
    Config *config = config_create("node.example.org");
    Error error = {0};
    if (!config_read_text(config, text, "site.conf", &error))
        fail_msg("%s", error_describe(&error));
    return config;
}

// Checks the start of the message, and clears the error.
static inline void assert_error(Error *error, const char *start)
{
    char *message = error_describe(error);
    if (strncmp(message, start, strlen(start)) != 0)
        fail_msg("expected: %s\n   found: %s", start, message);
    free(message);
    error_clear(error);
}
