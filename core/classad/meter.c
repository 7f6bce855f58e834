#include "core/classad/meter.h"

void meter_turn_to(WorkMeter *meter, int64_t moment)
{
    if (meter->moment == moment)
        return;
    meter->moment = moment;
    meter->spent = 0;
    map_free(&meter->costs);
}

int64_t meter_ration(const WorkMeter *meter)
{
    int64_t halvings = meter->spent / RATION;
    return halvings < 32 ? RATION >> halvings : 0;
}

void meter_charge(WorkMeter *meter, uint64_t hash, int64_t steps)
{
    meter->spent += steps;
    MapEntry *cost = map_insert(&meter->costs, hash, NULL);
    cost->number += (uint64_t)steps;
    if ((int64_t)cost->number >= meter_ration(meter))
        map_insert(&meter->barred, hash, NULL);
}

void meter_free(WorkMeter *meter)
{
    map_free(&meter->costs);
    map_free(&meter->barred);
}
