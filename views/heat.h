// The map of machines: a tile's height is its load, and its colour its load or its largest group.
#pragma once

#include "views/page.h"

void heat_add_map(Page *page, bool by_group);
// The same figures, a row for each machine.
void heat_add_table(Page *page);
