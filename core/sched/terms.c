// What a match with one offer would take: of its resources, of a share, and of concurrency limits.
#include "core/sched/consumption.h"
#include "core/sched/negotiation.h"
#include "core/sched/numbers.h"

static const Hardware *hardware_of_offer(const OfferRecord *record)
{
    return record->slot.pool->machines.at[record->slot.slot->machine].hardware;
}

bool consuming_offer_matches(Negotiation *negotiation, Id offer)
{
    Eval *eval = &negotiation->engine->eval;
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    const Hardware *hardware = hardware_of_offer(&slot);
    const Record *job = negotiation->matcher.job;
    Amounts use = consumption_of(eval, hardware, &slot.record, job);
    if (!consumption_fits(eval, hardware, &slot.record, &use))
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
    const Hardware *hardware = hardware_of_offer(&slot);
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

// Most are full. What a request would take of them is seldom more than a number or two.
static uint64_t keep_with_enough(Negotiation *negotiation, size_t resource, size_t word,
                                 uint64_t offers)
{
    Matcher *matcher = &negotiation->matcher;
    OfferRecord first = offer_record(matcher->offers, offer_of_bit(word, offers));
    Value asked;
    if (!matcher->job->find(matcher->job,
                            hardware_of_offer(&first)->resources[resource].names[FORM_REQUEST],
                            &negotiation->engine->eval.scratch, &asked))
        return offers;
    double takes[64];
    matcher_word_numbers(matcher, negotiation->consumption[resource], SIDE_SLOT, word, offers,
                         takes);
    word_each(bit, offers)
        if (takes[bit] > matcher->offers->all.at[word * 64 + bit].altered->of[resource])
            offers &= ~((uint64_t)1 << bit);
    return offers;
}

uint64_t consuming_offers_matching(Negotiation *negotiation, size_t word, uint64_t offers)
{
    for (size_t i = 0;
         offers && !negotiation->engine->options.pairwise && i < FIRST_CUSTOM_RESOURCE; i++)
        offers = keep_with_enough(negotiation, i, word, offers);
    uint64_t matched = 0;
    word_each(bit, offers)
        matched |= (uint64_t)consuming_offer_matches(negotiation, (Id)(word * 64 + bit)) << bit;
    return matched;
}
