// Prints pages and results as text, JSON or CSV.
#pragma once

#include <stdio.h>

#include "views/page.h"

// In the medium of its query. `width` is the terminal's, or 0 if there is none.
void output_page(FILE *out, Page *page, int width);
// On one line.
void output_json(FILE *out, const json_t *json);
void output_line(FILE *out, const Line *line);
// "eyrie: FILE:LINE: CAUSE", on standard error.
void output_error(const Error *error);
