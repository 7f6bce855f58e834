// Narrows the cycle's offers down to those that a request may have, in the negotiator's order.
#include "core/base/bitset.h"
#include "core/sched/hopefuls.h"
#include "core/sched/merger.h"

// One request, which meets the offers a word of a set at a time.
typedef struct {
    Negotiation *negotiation;
    Matcher *matcher;
    const Turn *turn;
    Sieve *sieve;
    Condition *wanted; // the job's Requirements
    Condition *rank_above, *rank_no_less, *preemptable;
    const uint64_t *yielding; // as in Hopefuls
    size_t word;
} Pass;

// Blames `why` for those of `offers` that are not `kept`. Returns the others.
static inline uint64_t keep(const Pass *pass, uint64_t offers, uint64_t kept, Block why)
{
    uint64_t dropped = offers & ~kept;
    pass->sieve->blocked[why] |= dropped != 0;
    if (pass->sieve->blocks)
        word_each(bit, dropped)
            pass->sieve->blocks[pass->word * 64 + bit] = (uint8_t)why;
    return offers & kept;
}

static uint64_t keep_if(const Pass *pass, uint64_t offers, Condition *condition, Block why)
{
    return keep(pass, offers, condition_keep(pass->matcher, condition, pass->word, offers), why);
}

static Id offer_at(const Pass *pass, uint64_t bit)
{
    return (Id)(pass->word * 64 + bit);
}

SlotClauses *negotiation_slot_clauses(Negotiation *negotiation)
{
    if (!negotiation->slot_clauses.ends.count)
        negotiation->slot_clauses = slot_clauses_collect(&negotiation->matcher);
    return &negotiation->slot_clauses;
}

static uint64_t keep_mutual_matches(const Pass *pass, uint64_t offers)
{
    Negotiation *negotiation = pass->negotiation;
    uint64_t consuming = offers & negotiation->offers.consuming[pass->word];
    uint64_t wanted = keep_if(pass, offers & ~consuming, pass->wanted, BLOCK_JOB_REQUIREMENTS);
    uint64_t matched = wanted
                           ? slot_clauses_keep(pass->matcher, negotiation_slot_clauses(negotiation),
                                               pass->word, wanted)
                           : 0;
    if (consuming)
        matched |= consuming & negotiation->offers.consumable[pass->word];
    return keep(pass, wanted | consuming, matched, BLOCK_SLOT_REQUIREMENTS);
}

// Priority preemption does not ask for a better priority, unless PREEMPTION_REQUIREMENTS does.
static uint64_t keep_preemptable(const Pass *pass, uint64_t offers)
{
    const uint64_t *own =
        offers_held_by(&pass->negotiation->offers, pass->turn->submitter->account);
    uint64_t others = keep(pass, offers, ~own[pass->word], BLOCK_OWN_CLAIM), allowed = others;
    if (pass->preemptable)
        allowed = keep_if(pass, others, pass->preemptable, BLOCK_PREEMPTION_POLICY);
    pass->sieve->protected_count += bitset_count(&(uint64_t){others & ~allowed}, 1);
    return keep_if(pass, allowed, pass->rank_no_less, BLOCK_MACHINE_RANK);
}

// Sorts the offers that match by how the request would get them.
static Sifted sort_by_entry(const Pass *pass, uint64_t offers)
{
    Sifted sifted = {pass->word, .matched = keep_mutual_matches(pass, offers)};
    if (!sifted.matched)
        return sifted;
    uint64_t held = sifted.matched & pass->negotiation->offers.held[pass->word];
    uint64_t by_rank = sifted.by_entry[ENTRY_BY_RANK] =
        condition_keep(pass->matcher, pass->rank_above, pass->word, held);
    if (pass->turn->rank_only) {
        keep(pass, sifted.matched, by_rank, BLOCK_OVER_SHARE);
        return sifted;
    }
    sifted.by_entry[ENTRY_FREE] = sifted.matched & ~held;
    if (held != by_rank)
        sifted.by_entry[ENTRY_BY_PRIORITY] = keep_preemptable(pass, held & ~by_rank);
    return sifted;
}

static uint64_t keep_within_share(const Pass *pass, uint64_t offers, double used, double limit)
{
    const Offers *all = &pass->negotiation->offers;
    if (pass->word * 64 >= all->open_count && within_limit(all->heaviest_held, used, limit))
        return offers;
    if (used <= 0 && limit > 0)
        return offers;
    uint64_t within = 0;
    word_each(bit, offers)
        within |=
            (uint64_t)within_limit(offer_cost(pass->negotiation, offer_at(pass, bit)), used, limit)
            << bit;
    return keep(pass, offers, within, BLOCK_SHARE);
}

static uint64_t keep_within_limits(const Pass *pass, uint64_t offers)
{
    uint64_t within = 0;
    word_each(bit, offers) {
        const char *limit = limit_reached_on(pass->negotiation, offer_at(pass, bit));
        if (limit)
            pass->sieve->limit = limit;
        within |= (uint64_t)!limit << bit;
    }
    return keep(pass, offers, within, BLOCK_LIMIT);
}

static uint64_t on_offer(const Pass *pass)
{
    const Offers *offers = &pass->negotiation->offers;
    return offers->available[pass->word] & ~offers->rolled_up[pass->word];
}

static void sift(const Pass *pass, uint64_t offers)
{
    const Negotiation *negotiation = pass->negotiation;
    const Turn *turn = pass->turn;
    Sifted sifted = sort_by_entry(pass, offers);
    uint64_t *sets = sifted.by_entry;
    uint64_t parents = offers & negotiation->offers.partitionable[pass->word] & ~sifted.matched;
    if (parents && negotiation->policy->pslot_preemption &&
        negotiation->policy->consider_preemption && !pass->sieve->blocks)
        mergers_try(pass->negotiation, turn, parents,
                    pass->yielding ? pass->yielding[pass->word] : parents, &sifted);
    if (!sifted.matched && !sets[ENTRY_BY_RANK] && !sets[ENTRY_BY_PRIORITY])
        return;
    sets[ENTRY_BY_PRIORITY] =
        keep_within_share(pass, sets[ENTRY_BY_PRIORITY], turn->used, turn->limit);
    sets[ENTRY_FREE] = keep_within_share(pass, sets[ENTRY_FREE], turn->free_used, turn->free_limit);
    for (Entry entry = 0; negotiation->request->limits_vary && entry < ENTRY_COUNT; entry++)
        sets[entry] = keep_within_limits(pass, sets[entry]);
    vec_push(&pass->sieve->words, sifted);
}

static Pass begin_pass(Negotiation *negotiation, const Turn *turn, Sieve *sieve)
{
    Matcher *matcher = &negotiation->matcher;
    const Expr *preemptable = negotiation->policy->preemption_requirements;
    memset(sieve->blocked, 0, sizeof sieve->blocked);
    sieve->words.count = sieve->protected_count = 0;
    if (negotiation->offers.consumable)
        consumable_find(negotiation);
    return (Pass){negotiation,
                  matcher,
                  turn,
                  sieve,
                  matcher_requirements(matcher),
                  matcher_condition(matcher, negotiation->rank_above, SIDE_SLOT),
                  matcher_condition(matcher, negotiation->rank_no_less, SIDE_SLOT),
                  .preemptable =
                      preemptable ? matcher_condition(matcher, preemptable, SIDE_SLOT) : NULL};
}

void sieve_run(Negotiation *negotiation, const Turn *turn, Sieve *sieve)
{
    for (Pass pass = begin_pass(negotiation, turn, sieve); pass.word < negotiation->offers.words;
         pass.word++)
        sift(&pass, on_offer(&pass));
}

static bool is_wanted(const Negotiation *negotiation, Block verdict, Block nearest)
{
    Blame blame = negotiation->engine->options.blame;
    if (blame != BLAME_NEWS)
        return blame == BLAME_ALL;
    return nearest > BLOCK_OVER_SHARE &&
           (verdict > BLOCK_OVER_SHARE || !negotiation->request->run->found_protected);
}

// Looks at the offers that were not hopeful, until one is kept from the request by the `nearest`
// that any can be. Claimed slots, which come last, settle it soonest.
static void find_blame(Pass *pass, Block nearest)
{
    Negotiation *negotiation = pass->negotiation;
    const Offers *offers = &negotiation->offers;
    Block verdict = sieve_verdict(pass->sieve);
    if (verdict >= nearest || !is_wanted(negotiation, verdict, nearest))
        return;
    // What happens next must not depend on whether anyone asked.
    uint64_t random_state = negotiation->engine->eval.random_state;
    for (pass->word = offers->words; !pass->sieve->blocked[nearest] && pass->word--;)
        sort_by_entry(pass, on_offer(pass) & ~offers->altered[pass->word]);
    negotiation->engine->eval.random_state = random_state;
}

void sieve_run_briefly(Negotiation *negotiation, const Turn *turn, Sieve *sieve)
{
    if (negotiation->engine->options.pairwise) {
        sieve_run(negotiation, turn, sieve);
        return;
    }
    Pass pass = begin_pass(negotiation, turn, sieve);
    const Hopefuls *hopefuls = hopefuls_find(negotiation, turn);
    pass.yielding = hopefuls->yielding;
    for (size_t i = 0; i < hopefuls->count; i++) {
        pass.word = hopefuls->at[i].word;
        sift(&pass, hopefuls->at[i].offers & on_offer(&pass));
    }
    find_blame(&pass, !hopefuls->some_are_safe ? BLOCK_SLOT_REQUIREMENTS
                      : turn->rank_only        ? BLOCK_OVER_SHARE
                                               : BLOCK_PREEMPTION_POLICY);
}

Block sieve_verdict(const Sieve *sieve)
{
    Block nearest = BLOCK_COUNT - 1;
    while (nearest > BLOCK_NOT_OFFERED && !sieve->blocked[nearest])
        nearest--;
    return nearest;
}
