// ALLOW_PSLOT_PREEMPTION: several dynamic slots make way for one larger job.
#pragma once

#include "core/sched/negotiation.h"

// Tries to make room on partitionable offers of one word, by taking in dynamic slots that may be
// preempted, and adds those on which it does to `sifted`. They stay altered until the shortlist is
// dropped. Only those in `by_priority` may have a child that PREEMPTION_REQUIREMENTS gives up.
void mergers_try(Negotiation *negotiation, const Turn *turn, uint64_t offers, uint64_t by_priority,
                 Sifted *sifted);
void mergers_undo(Negotiation *negotiation);
