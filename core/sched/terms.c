// What a match with one offer would take: of its resources, of a share, and of concurrency limits.
#include "core/sched/consumption.h"
#include "core/sched/negotiation.h"

bool consuming_offer_matches(Negotiation *negotiation, Id offer)
{
    Eval *eval = &negotiation->engine->eval;
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    const Hardware *hardware = offer_hardware(&negotiation->offers, offer);
    const Record *job = negotiation->matcher.job;
    Amounts use = consumption_of(eval, hardware, &slot.record, job);
    if (!consumption_fits(hardware, slot.offer->altered, &use))
        return false;
    Overlay request = consumption_request(hardware, job, &use, &eval->scratch);
    return is_mutual_match(negotiation->engine, &request.record, &slot.record);
}

double offer_cost(Negotiation *negotiation, Id offer)
{
    if (!bitset_has(negotiation->offers.consuming, offer))
        return negotiation->offers.weight_of[offer];
    Eval *eval = &negotiation->engine->eval;
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    const Hardware *hardware = offer_hardware(&negotiation->offers, offer);
    Amounts use = consumption_of(eval, hardware, &slot.record, negotiation->matcher.job);
    Overlay after = overlay_on(&slot.record);
    for (size_t i = 0; i < hardware->resource_count; i++)
        overlay_set(&after, hardware->resources[i].names[FORM_PLAIN],
                    value_of_amount(slot.offer->altered->of[i] - use.of[i]));
    return value_number_or(eval_attribute(eval, NAME_SlotWeight, &slot.record, NULL), 0) -
           value_number_or(eval_attribute(eval, NAME_SlotWeight, &after.record, NULL), 0);
}

bool within_limit(double cost, double used, double limit)
{
    return used + cost <= limit || (used <= 0 && limit > 0);
}

const char *limit_reached_on(Negotiation *negotiation, Id offer)
{
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    return ledger_limit_reached(
        &negotiation->ledger,
        limits_on(&negotiation->engine->eval, negotiation->matcher.job, &slot.record));
}
