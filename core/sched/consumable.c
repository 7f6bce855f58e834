// Finds the offers with a consumption policy that would do for a request. The policy rewrites what
// the job asks for, but mostly in one way for them all, so the matcher can take them together.
#include "core/base/bitset.h"
#include "core/base/hash.h"
#include "core/sched/consumption.h"
#include "core/sched/negotiation.h"
#include "core/sched/numbers.h"

enum { MOST_PORTIONS = 8 };

// The offers that would give the request the same.
typedef struct {
    uint64_t key;
    const Hardware *hardware; // of the first
    Amounts use;
    uint64_t *offers;
} Portion;

typedef struct {
    Negotiation *negotiation;
    bool asks_for[FIRST_CUSTOM_RESOURCE];
    Portion portions[MOST_PORTIONS];
    size_t count;
    Arena arena;
} Serving;

static bool asks_for(const Negotiation *negotiation, const Resource *resource)
{
    const Record *job = negotiation->matcher.job;
    Value asked;
    return job->find(job, resource->names[FORM_REQUEST], &negotiation->engine->eval.scratch,
                     &asked);
}

// NULL if there are too many.
static Portion *find_portion(Serving *serving, const Hardware *hardware, const Amounts *use)
{
    uint64_t key = 0;
    for (size_t i = 0; i < hardware->resource_count; i++)
        if (i < FIRST_CUSTOM_RESOURCE || asks_for(serving->negotiation, &hardware->resources[i]))
            key = hash_mix(key + hardware->resources[i].names[FORM_PLAIN],
                           value_hash(value_real(use->of[i])));
    Portion *portion = serving->portions;
    while (portion < serving->portions + serving->count && portion->key != key)
        portion++;
    if (portion == serving->portions + MOST_PORTIONS)
        return NULL;
    if (portion == serving->portions + serving->count)
        serving->portions[serving->count++] =
            (Portion){key, hardware, *use,
                      arena_new(&serving->arena, uint64_t,
                                bitset_words(serving->negotiation->offers.open_count))};
    return portion;
}

// Completes `use`, which has what the matcher worked out. Returns whether the offer has that much.
static bool has_enough(const Serving *serving, Id offer, const Hardware *hardware, Amounts *use)
{
    const Negotiation *negotiation = serving->negotiation;
    const Amounts *left = negotiation->offers.all.at[offer].altered;
    for (size_t i = 0; i < hardware->resource_count; i++) {
        if (i < FIRST_CUSTOM_RESOURCE && serving->asks_for[i])
            continue;
        ColumnRecord slot = column_record(&negotiation->offers, offer);
        use->of[i] = consumption_of_one(&negotiation->engine->eval, &hardware->resources[i],
                                        &slot.record, negotiation->matcher.job);
    }
    return consumption_fits(hardware, left, use);
}

// Returns the offers that have enough, and are in no portion.
static uint64_t apportion(Serving *serving, size_t word, uint64_t offers)
{
    Negotiation *negotiation = serving->negotiation;
    const Offers *all = &negotiation->offers;
    double takes[FIRST_CUSTOM_RESOURCE][64] = {0};
    for (size_t i = 0; offers && i < FIRST_CUSTOM_RESOURCE; i++) {
        if (!serving->asks_for[i])
            continue;
        matcher_word_numbers(&negotiation->matcher, negotiation->consumption[i], SIDE_SLOT, word,
                             offers, takes[i]);
        word_each(bit, offers)
            if (!(takes[i][bit] <= all->all.at[word * 64 + bit].altered->of[i]))
                offers &= ~((uint64_t)1 << bit);
    }
    uint64_t others = 0;
    word_each(bit, offers) {
        Id offer = (Id)(word * 64 + bit);
        const Hardware *hardware = offer_hardware(all, offer);
        Amounts use = {
            {takes[RESOURCE_CPUS][bit], takes[RESOURCE_MEMORY][bit], takes[RESOURCE_DISK][bit]}};
        if (!has_enough(serving, offer, hardware, &use))
            continue;
        Portion *portion = find_portion(serving, hardware, &use);
        if (portion)
            bitset_add(portion->offers, offer);
        else
            others |= (uint64_t)1 << bit;
    }
    return others;
}

static void match_portion(Negotiation *negotiation, const Portion *portion, uint64_t *matched)
{
    Matcher *matcher = &negotiation->matcher;
    const Record *job = matcher->job;
    Overlay request = consumption_request(portion->hardware, job, &portion->use,
                                          &negotiation->engine->eval.scratch);
    const Expr **culprits = matcher->culprits;
    matcher->culprits = NULL; // the clauses are not applied to the job as it was written
    matcher_view_as(matcher, &request.record);
    Condition *wanted = matcher_requirements(matcher);
    for (size_t word = 0; word < bitset_words(negotiation->offers.open_count); word++)
        matched[word] |=
            slot_clauses_keep(matcher, negotiation_slot_clauses(negotiation), word,
                              condition_keep(matcher, wanted, word, portion->offers[word]));
    matcher_view_as(matcher, job);
    matcher->culprits = culprits;
}

void consumable_find(Negotiation *negotiation)
{
    const Offers *offers = &negotiation->offers;
    uint64_t *matched = offers->consumable;
    Serving serving = {.negotiation = negotiation};
    for (size_t i = 0; i < FIRST_CUSTOM_RESOURCE; i++)
        serving.asks_for[i] = asks_for(negotiation, &offer_hardware(offers, 0)->resources[i]);
    for (size_t word = 0; word < bitset_words(offers->open_count); word++) {
        uint64_t consuming = offers->consuming[word] & offers->available[word];
        uint64_t others = negotiation->engine->options.pairwise
                              ? consuming
                              : apportion(&serving, word, consuming);
        matched[word] = 0;
        word_each(bit, others)
            matched[word] |= (uint64_t)consuming_offer_matches(negotiation, (Id)(word * 64 + bit))
                             << bit;
    }
    for (size_t i = 0; i < serving.count; i++)
        match_portion(negotiation, &serving.portions[i], matched);
    arena_free(&serving.arena);
}
