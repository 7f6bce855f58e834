#include "views/shares.h"

GroupFigures *shares_by_subtree(const NegotiatorPolicy *negotiator, const GroupFigures *own,
                                Arena *arena)
{
    GroupFigures *sums = arena_copy(arena, own, negotiator->group_count, sizeof *sums);
    // Breadth first, so from the end each group is complete before it is added to its parent.
    for (size_t id = negotiator->group_count; id-- > ROOT_GROUP + 1;) {
        sums[id].quota = own[id].subtree_quota;
        if (negotiator->groups[id].parent == ROOT_GROUP)
            continue;
        GroupFigures *parent = &sums[negotiator->groups[id].parent];
        parent->allocated += sums[id].allocated;
        parent->in_use += sums[id].in_use;
        parent->demand += sums[id].demand;
        parent->running += sums[id].running;
        parent->idle += sums[id].idle;
    }
    return sums;
}
