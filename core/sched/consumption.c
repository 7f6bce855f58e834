#include "core/sched/consumption.h"

bool has_consumption_policy(const SlotRecord *slot)
{
    const Hardware *hardware = slot->pool->machines.at[slot->slot->machine].hardware;
    Value value;
    for (size_t i = 0; i < hardware->resource_count; i++)
        if (!slot->record.find(&slot->record, hardware->resources[i].names[FORM_CONSUMPTION],
                               &slot->eval->scratch, &value))
            return false;
    return true;
}

double consumption_of_one(Eval *eval, const Resource *resource, const Record *slot,
                          const Record *job)
{
    Overlay request = overlay_on(job);
    Value asked;
    if (!job->find(job, resource->names[FORM_REQUEST], &eval->scratch, &asked))
        overlay_set(&request, resource->names[FORM_REQUEST], value_integer(0));
    return value_number_or(
        eval_attribute(eval, resource->names[FORM_CONSUMPTION], slot, &request.record), -1);
}

Amounts consumption_of(Eval *eval, const Hardware *hardware, const Record *slot, const Record *job)
{
    Amounts use = {0};
    for (size_t i = 0; i < hardware->resource_count; i++)
        use.of[i] = consumption_of_one(eval, &hardware->resources[i], slot, job);
    return use;
}

bool consumption_fits(const Hardware *hardware, const Amounts *there, const Amounts *use)
{
    bool any = false;
    for (size_t i = 0; i < hardware->resource_count; i++) {
        if (use->of[i] < 0 || use->of[i] > there->of[i])
            return false;
        any |= use->of[i] > 0;
    }
    return any;
}

Overlay consumption_request(const Hardware *hardware, const Record *job, const Amounts *use,
                            Arena *scratch)
{
    Overlay request = overlay_on(job);
    for (size_t i = 0; i < hardware->resource_count; i++) {
        const Name *names = hardware->resources[i].names;
        Value asked;
        if (!job->find(job, names[FORM_REQUEST], scratch, &asked))
            continue;
        overlay_set(&request, names[FORM_UNCONSUMED], asked);
        overlay_set(&request, names[FORM_REQUEST], value_of_amount(use->of[i]));
    }
    return request;
}
