// GET requests. TLS is verified, and redirects are not followed, so a token stays with its host.
#pragma once

#include <stdio.h>

#include "core/source/link.h"

// Checks the link's URL, and gives it the token that the environment names.
bool http_prepare(Link *link, Error *error);

typedef struct {
    const char *path;
    const char *name;      // is escaped, and follows the path; may be NULL
    const char *parameter; // "key=value", which errors leave out; may be NULL
    const Progress *progress;
    long status; // of the answer; 0 if there was none
} HttpRequest;

// The body, as a file to close; NULL on failure.
FILE *http_get(const Link *link, HttpRequest *request, Error *error);
// An unnamed file that no child process inherits; NULL on failure.
FILE *http_scratch_file(Error *error);
