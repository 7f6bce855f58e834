// One submitter's turn: its schedd offers requests in order, and each gets slots or is rejected.
#include <math.h>

#include "core/base/bitset.h"
#include "core/sched/consumption.h"
#include "core/sched/negotiation.h"
#include "core/sched/schedd.h"

typedef Vec(Request) Requests;

// The schedd makes its list before the turn, so the counts do not follow what happens in it.
static Requests list_requests(Negotiation *negotiation, const Submitter *submitter)
{
    Engine *engine = negotiation->engine;
    const Expr *constraint = negotiation->policy->job_constraint;
    Queue *queue = queue_of(engine, submitter->schedd, submitter->account);
    size_t room = schedd_room(engine, submitter->schedd);
    Requests requests = {0};
    vec_each(run, &queue->runs) {
        size_t count = run->end - run->next < room ? run->end - run->next : room;
        if (!count)
            continue;
        Id job = queue->jobs.at[run->next];
        JobRecord record = job_record(engine->pool, job);
        if (constraint &&
            !value_is_true(eval_expr(&engine->eval, constraint, &record.record, NULL)))
            continue;
        room -= count;
        vec_push(&requests, (Request){job, count, queue, .run = run});
    }
    // Looked up together, their ads come from memory side by side.
    vec_each(request, &requests)
        __builtin_prefetch(ad_find(engine_job(engine, request->job)->ad, NAME_Requirements));
    return requests;
}

static void describe_use(const Negotiation *negotiation, const Turn *turn, Overlay *submitter)
{
    const Census *census = &negotiation->ledger.census;
    const AccountFigures *account = &census->accounts.at[turn->submitter->account];
    overlay_set(submitter, NAME_SubmitterUserResourcesInUse, value_real(account->in_use));
    if (negotiation->policy->group_count > 1)
        overlay_set(submitter, NAME_SubmitterGroupResourcesInUse,
                    value_real(census->groups.at[account->group].in_use));
}

// What the negotiator adds to each request: see is_submitters_attribute.
static Overlay describe_submitter(const Negotiation *negotiation, const Turn *turn)
{
    const Census *census = &negotiation->ledger.census;
    const Group *groups = negotiation->policy->groups;
    const AccountFigures *account = &census->accounts.at[turn->submitter->account];
    bool regrouped = groups[ROOT_GROUP].autoregroup && turn->negotiating_group == ROOT_GROUP;
    Overlay submitter = overlay_on(NULL);
    describe_use(negotiation, turn, &submitter);
    overlay_set(&submitter, NAME_SubmitterNegotiatingGroup,
                value_string(groups[turn->negotiating_group].name));
    overlay_set(&submitter, NAME_SubmitterAutoregroup, value_boolean(regrouped));
    overlay_set(&submitter, NAME_SubmittorPrio, value_real(account->priority));
    overlay_set(&submitter, NAME_SubmitterUserPrio, value_real(account->priority));
    if (negotiation->policy->group_count == 1)
        return submitter;
    overlay_set(&submitter, NAME_SubmitterGroup, value_string(groups[account->group].name));
    overlay_set(&submitter, NAME_SubmitterGroupQuota,
                value_real(census->groups.at[account->group].quota));
    return submitter;
}

static Event decision(const Negotiation *negotiation, EventKind kind, const Request *request,
                      Id slot)
{
    const Turn *turn = negotiation->turn;
    const Run *run = request->run;
    Id job = run->next < run->end ? request->queue->jobs.at[run->next] : request->job;
    Event event = engine_event(negotiation->engine, kind, job, slot);
    event.round = turn->spin;
    event.limit = turn->limit - turn->used;
    event.count = run->end - run->next;
    event.autocluster = run->autocluster;
    return event;
}

static void reject(Negotiation *negotiation, const Request *request, Block block,
                   const char *detail)
{
    Event event = decision(negotiation, EVENT_REJECT, request, NO_ID);
    event.block = block;
    event.detail = detail;
    request->run->found_protected |= block == BLOCK_PREEMPTION_POLICY;
    engine_emit(negotiation->engine, &event);
}

static bool reads_name(Negotiation *negotiation, const Expr *expr, Name name)
{
    const Reads *reads = reads_of(&negotiation->engine->reads, expr);
    for (size_t i = 0; i < reads->reference_count; i++)
        if (reads->references[i].name == name)
            return true;
    return false;
}

// In the terms that PREEMPTION_REQUIREMENTS uses, where they are the usual ones.
static const char *priority_grounds(Negotiation *negotiation, Id account, Id holder)
{
    const Expr *requirements = negotiation->policy->preemption_requirements;
    const Census *census = &negotiation->ledger.census;
    const AccountFigures *winner = &census->accounts.at[account],
                         *loser = &census->accounts.at[holder];
    const GroupFigures *under = &census->groups.at[winner->group],
                       *over = &census->groups.at[loser->group];
    const Group *groups = negotiation->policy->groups;
    Arena *scratch = &negotiation->engine->eval.scratch;
    if (!requirements)
        return "PREEMPTION_REQUIREMENTS is empty";
    if ((reads_name(negotiation, requirements, NAME_SubmitterGroupQuota) ||
         reads_name(negotiation, requirements, NAME_RemoteGroupQuota)) &&
        under->in_use < under->quota && over->in_use > over->quota)
        return intern(arena_format(scratch, "%s is under quota, %s is over",
                                   groups[winner->group].name, groups[loser->group].name));
    if (reads_name(negotiation, requirements, NAME_RemoteUserPrio) &&
        winner->priority < loser->priority)
        return "its user has the better priority";
    return "PREEMPTION_REQUIREMENTS allows it";
}

static Claim propose_claim(Negotiation *negotiation, const Turn *turn, const Request *request,
                           const Candidate *chosen)
{
    Engine *engine = negotiation->engine;
    const Group *groups = negotiation->policy->groups;
    OfferRecord slot = offer_record(&negotiation->offers, chosen->offer);
    Claim claim = NO_CLAIM;
    claim.account = turn->submitter->account;
    claim.schedd = turn->submitter->schedd;
    claim.limits = limits_on(&engine->eval, request->record, &slot.record);
    claim.reuse_rank =
        value_number_or(eval_attribute(&engine->eval, NAME_CurrentRank, &slot.record, NULL), 0);
    claim.negotiating_group = groups[turn->negotiating_group].name;
    if (negotiation->policy->group_count > 1)
        claim.group = groups[negotiation->ledger.census.accounts.at[claim.account].group].name;
    Id holder = slot.offer->victims.count
                    ? offers_slot(&negotiation->offers, slot.offer->victims.at[0])->claim.account
                    : slot.offer->holder;
    if (chosen->entry == ENTRY_BY_PRIORITY && holder != NO_ID)
        claim.grounds = priority_grounds(negotiation, claim.account, holder);
    return claim;
}

static void announce(Negotiation *negotiation, const Request *request, const Candidate *chosen,
                     const Claim *claim, double cost)
{
    Engine *engine = negotiation->engine;
    const Offer *offer = &negotiation->offers.all.at[chosen->offer];
    Event event = decision(negotiation, EVENT_MATCH, request, offer->slot);
    event.weight = cost;
    event.detail = claim->grounds;
    event.contested = offer->last_taker != NO_ID && offer->last_taker != claim->account;
    if (chosen->entry != ENTRY_FREE) {
        const Slot *displaced = offers_slot(
            &negotiation->offers, offer->victims.count ? offer->victims.at[0] : offer->slot);
        event.cause = chosen->entry == ENTRY_BY_RANK ? CAUSE_RANK : CAUSE_PRIORITY;
        engine_event_other(engine, &event, &displaced->claim);
        event.equals = shortlist_equals(&negotiation->shortlist, chosen);
    }
    negotiation->choice = chosen;
    engine_emit(engine, &event);
    negotiation->choice = NULL;
}

static void withdraw(Negotiation *negotiation, Id offer)
{
    bitset_remove(negotiation->offers.available, offer);
    negotiation->offers_left--;
}

// Under a consumption policy the offer stays, with less to give.
static void consume(Negotiation *negotiation, const Request *request, Id id)
{
    OfferRecord slot = offer_record(&negotiation->offers, id);
    Offer *offer = &negotiation->offers.all.at[id];
    const Hardware *hardware = offer_hardware(&negotiation->offers, id);
    Amounts use =
        consumption_of(&negotiation->engine->eval, hardware, &slot.record, request->record);
    for (size_t i = 0; i < hardware->resource_count; i++)
        offer->altered->of[i] -= use.of[i];
    offer->last_taker = negotiation->turn->submitter->account;
    offer->victims.count = 0; // they make way only once
    if (--offer->claims_left > 0)
        shortlist_return(negotiation, id);
    else
        withdraw(negotiation, id);
}

// With NEGOTIATOR_DEPTH_FIRST, the negotiator expects the schedd to fill the slot.
static size_t jobs_expected(Negotiation *negotiation, const Request *request, Id offer)
{
    if (!negotiation->policy->depth_first)
        return 1;
    static const Name has[] = {NAME_Cpus, NAME_Memory},
                      asks[] = {NAME_RequestCpus, NAME_RequestMemory};
    Eval *eval = &negotiation->engine->eval;
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    double count = INFINITY;
    for (size_t i = 0; i < COUNT_OF(has); i++) {
        double there = value_number_or(eval_attribute(eval, has[i], &slot.record, NULL), 1);
        double asked =
            value_number_or(eval_attribute(eval, asks[i], request->record, &slot.record), 1);
        count = fmin(count, trunc(there) / fmax(trunc(asked), 1));
    }
    return (size_t)whole_number(count);
}

static void make_match(Negotiation *negotiation, Turn *turn, const Request *request,
                       const Candidate *chosen)
{
    Offers *offers = &negotiation->offers;
    Offer *offer = &offers->all.at[chosen->offer];
    ClaimRequest asked = {offer->slot, propose_claim(negotiation, turn, request, chosen),
                          offer->victims};
    double cost = offer_cost(negotiation, chosen->offer);
    announce(negotiation, request, chosen, &asked.claim, cost);
    OfferRecord slot = offer_record(offers, chosen->offer);
    schedd_take_match(negotiation->engine, &asked, request->job, request->run, &slot.record,
                      negotiation->shortlist.schedd_agrees && !offer->altered);
    engine_eval(negotiation->engine, &negotiation->policy->daemon);

    bool consuming = bitset_has(offers->consuming, chosen->offer);
    // A submitter that takes over its own claim is charged nothing more.
    if (consuming || offer->charged != asked.claim.account)
        ledger_use_limits(&negotiation->ledger, asked.claim.limits);
    if (consuming) {
        ledger_charge(&negotiation->ledger, asked.claim.account, cost);
        consume(negotiation, request, chosen->offer);
    } else {
        offer_charge(offers, chosen->offer, asked.claim.account);
        withdraw(negotiation, chosen->offer);
    }
    turn->used += cost;
    if (chosen->entry == ENTRY_FREE)
        turn->free_used += cost;
    turn->pie_left -= cost;
}

// Returns how many of the request's jobs it counts as served, or -1 if it was rejected, as it is
// at once if the turn is `over`.
static long serve_one(Negotiation *negotiation, Turn *turn, Overlay *submitter,
                      const Request *request, Block over)
{
    Engine *engine = negotiation->engine;
    arena_clear(&engine->eval.scratch);
    JobRecord job = job_record(engine->pool, request->job);
    submitter->base = &job.record;
    Request asked = *request;
    asked.record = &submitter->record;
    const char *limits = job.job->limited ? limits_on(&engine->eval, asked.record, NULL) : NULL;
    asked.limits_vary = !limits && job.job->limited;
    negotiation->request = &asked;
    matcher_begin(&negotiation->matcher, asked.record, job.job->ad);

    const char *reached = ledger_limit_reached(&negotiation->ledger, limits);
    Candidate chosen;
    long served = -1;
    if (over) {
        reject(negotiation, &asked, over, NULL);
    } else if (reached) {
        reject(negotiation, &asked, BLOCK_LIMIT, reached);
    } else if (!shortlist_next(negotiation, turn, &asked, &chosen)) {
        Block block = sieve_verdict(&negotiation->sieve);
        reject(negotiation, &asked, block, block == BLOCK_LIMIT ? negotiation->sieve.limit : NULL);
    } else {
        make_match(negotiation, turn, &asked, &chosen);
        served = (long)jobs_expected(negotiation, &asked, chosen.offer);
        describe_use(negotiation, turn, submitter);
    }
    negotiation->request = NULL;
    return served;
}

// What ends the turn before the next request, if anything does.
static Block turn_over(const Negotiation *negotiation, Turn *turn)
{
    turn->rank_only = turn->used >= turn->limit;
    if (turn->rank_only && !(turn->spin == 1 && negotiation->policy->consider_preemption))
        return BLOCK_SHARE;
    return turn->used >= turn->ceiling ? BLOCK_CEILING : BLOCK_NONE;
}

bool turn_take(Negotiation *negotiation, Turn *turn)
{
    const NegotiatorPolicy *policy = negotiation->policy;
    negotiation->turn = turn;
    negotiation->sieve.blocked[BLOCK_SHARE] = false;
    Requests requests = list_requests(negotiation, turn->submitter);
    Overlay submitter = describe_submitter(negotiation, turn);
    Map rejected = {0};
    bool limited = false;
    size_t next = 0, served = 0;
    Block over;
    while (!(over = turn_over(negotiation, turn)) && next < requests.count &&
           !progress_cancelled(negotiation->engine->options.progress)) {
        Request *request = &requests.at[next];
        long more = map_find(&rejected, request->run->autocluster)
                        ? -1
                        : serve_one(negotiation, turn, &submitter, request, BLOCK_NONE);
        if (more < 0) {
            map_insert(&rejected, request->run->autocluster, NULL);
            limited |= negotiation->sieve.blocked[BLOCK_SHARE];
            if (limited && !policy->consider_preemption && !policy->use_slot_weights)
                break;
        }
        served = more < 0 ? request->count : served + (size_t)more;
        if (served >= request->count) {
            next++;
            served = 0;
        }
    }
    if (over && next < requests.count)
        serve_one(negotiation, turn, &submitter, &requests.at[next], over);
    negotiation->turn = NULL;
    map_free(&rejected);
    vec_free(&requests);
    return over || limited || turn->used >= turn->limit;
}
