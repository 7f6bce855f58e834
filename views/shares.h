// Each group's figures with its subgroups', for the Groups and Plan views.
#pragma once

#include "core/sched/census.h"

// By group, in the arena. The root stands for the jobs that are in no group, so it has only its
// own.
GroupFigures *shares_by_subtree(const NegotiatorPolicy *negotiator, const GroupFigures *own,
                                Arena *arena);
