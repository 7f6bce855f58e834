// A page as GitHub's Markdown, for a pull request.
#pragma once

#include <stdio.h>

#include "views/page.h"

// Leaves out charts, and the rows of a table past the first fifty.
void markdown_print(FILE *out, const Page *page);
