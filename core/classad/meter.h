// Rations work across the evaluations of one Eval, so that an expression that is costly each time
// cannot be so for every job on every slot. Ordinary evaluations are never rationed.
#pragma once

#include "core/base/map.h"

enum {
    WORK_LIMIT = 2000000, // steps in one evaluation: a node, or a few bytes of text or memory
    ORDINARY_WORK = 10000,
    BARRED_WORK = 1000, // for an expression that has used up its ration
    RATION = 20000000,  // for one expression, at one moment of the pool's clock
};

// A zeroed one is ready.
typedef struct {
    int64_t moment; // that `spent` and `costs` are of
    int64_t spent;  // beyond what is ordinary
    Map costs;      // by an expression's hash
    Map barred;     // the same, or by a Credit's holder; it outlasts the moment
    int64_t ordinary_steps;
} WorkMeter;

// Rations start afresh when the clock moves.
void meter_turn_to(WorkMeter *meter, int64_t moment);
// Halves each time that a whole one has been spent, so many costly expressions share a few.
int64_t meter_ration(const WorkMeter *meter);
// Bars the expression once it has had its ration.
void meter_charge(WorkMeter *meter, uint64_t hash, int64_t steps);
void meter_free(WorkMeter *meter);
