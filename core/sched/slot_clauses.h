// Splits every offer's Requirements into clauses, through Start and other attributes that stand
// alone between `&&`s, and notes which offers share each one.
#pragma once

#include "core/sched/matcher.h"

// Fills matcher->slot_clauses.
void slot_clauses_collect(Matcher *matcher);
