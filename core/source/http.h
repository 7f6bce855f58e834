// GET requests. TLS is verified, and redirects are not followed, so a token stays with its host.
#pragma once

#include <stdio.h>

#include "core/source/link.h"

// Checks the link's URL, and gives it the token that the environment names.
bool http_prepare(Link *link, Error *error);
// The body of `path`, followed by `name` if that is not NULL, as a file to close; NULL on failure.
FILE *http_get(const Link *link, const char *path, const char *name, const Progress *progress,
               Error *error);
// An unnamed file that no child process inherits; NULL on failure.
FILE *http_scratch_file(Error *error);
