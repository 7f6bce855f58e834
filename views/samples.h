// The pool's recent history: use, starts and evictions at each cycle or refresh.
#pragma once

#include "views/page.h"

void samples_add_sparklines(Page *page, const Session *session);
// The same figures, a row for each sample, the oldest first.
void samples_add_table(Page *page, const Session *session);
