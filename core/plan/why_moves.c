#include "core/plan/why_moves.h"

#include <math.h>

#include "core/config/slot_policy.h"
#include "core/pool/ad_fields.h"
#include "core/pool/records.h"

#define UNDER_QUOTA_PREEMPTS \
    "SubmitterGroupResourcesInUse < SubmitterGroupQuota && RemoteGroupResourcesInUse > " \
    "RemoteGroupQuota"

// A job that fits some slot is not asked to make do with less than this part of its request.
enum { MOST_SHRINKING = 4 };

static const Pool *pool_of(const Position *position)
{
    return position->inquiry->future.pool;
}

static const Job *job_of(const Position *position)
{
    return &pool_of(position)->jobs.at[position->job];
}

static const Account *account_of(const Position *position)
{
    return &pool_of(position)->accounts.at[job_of(position)->account];
}

static Move *find_move(const Position *position, const char *name)
{
    vec_each(move, position->moves)
        if (strcmp(move->name, name) == 0)
            return move;
    return NULL;
}

// Returns whether that changes anything.
static bool put(const Position *position, Move move)
{
    Move *earlier = find_move(position, move.name);
    if (!earlier) {
        vec_push(position->moves, move);
        return true;
    }
    bool differs = move.words ? strcmp(move.words, earlier->words) != 0 : move.to != earlier->to;
    move.from = earlier->from;
    *earlier = move;
    return differs;
}

static bool put_knob(const Position *position, const char *target, const char *name,
                     const char *value, const char *words)
{
    Edit edit = {value ? EDIT_SET : EDIT_UNSET, target, name, .text = value};
    return put(position, (Move){name, words, .edit = edit});
}

// If others took what an earlier rise gave, the next is twice as large.
static bool raise_to(const Position *position, Move move, double most)
{
    const Move *earlier = find_move(position, move.name);
    move.to = fmax(move.to, move.from + move.step);
    if (earlier)
        move.to = fmax(move.to, 2 * earlier->to - earlier->from);
    move.to = fmin(ceil(move.to / move.step - 1e-9) * move.step, most);
    move.rises = true;
    return move.to > move.from && put(position, move);
}

static bool raise_knob(const Position *position, const char *target, const char *name, double from,
                       double to)
{
    Move move = {name, .edit = {EDIT_SET, target, .name = name}, .from = from, .to = to, .step = 1};
    return raise_to(position, move, INT32_MAX);
}

// A submitter that has any room left gets one more slot, whatever that weighs.
static double room_needed(const Position *position)
{
    return (double)position->ahead * job_of(position)->cpus + 1;
}

static bool raise_limit(const Position *position)
{
    const Diagnosis *diagnosis = position->diagnosis;
    const LimitFigures *limit = &diagnosis->limits.at[0];
    return raise_knob(position, NULL, arena_format(position->arena, "%s_LIMIT", limit->name),
                      limit->size,
                      limit->in_use + diagnosis->limit_amount * (double)(position->ahead + 1));
}

static Move account_move(const Position *position, EditKind kind, const char *what, double from)
{
    const char *submitter = account_of(position)->name;
    return (Move){arena_format(position->arena, "the %s of %s", what, submitter),
                  .edit = {kind, .name = submitter}, .from = from, .step = 1};
}

static bool raise_account(const Position *position, EditKind kind, const char *what, double from)
{
    Move move = account_move(position, kind, what, from);
    move.to = position->diagnosis->account_figures.in_use + room_needed(position);
    return raise_to(position, move, INT32_MAX);
}

static bool raise_ceiling(const Position *position)
{
    return raise_account(position, EDIT_CEILING, "ceiling", account_of(position)->ceiling);
}

// Shares go as the inverse of priorities. Where no factor would do, a floor may.
static bool raise_share(const Position *position)
{
    const Diagnosis *diagnosis = position->diagnosis;
    const NegotiatorPolicy *policy = pool_of(position)->policy->negotiator;
    const Account *account = account_of(position);
    double pie =
        policy->group_count > 1
            ? inquiry_turns(position->inquiry, policy->groups[diagnosis->group].name, true).limit
            : diagnosis->pool_weight;
    double has = inquiry_turns(position->inquiry, account->name, false).share;
    double needs = (diagnosis->account_figures.in_use + room_needed(position)) / fmax(pie, 1);
    Move move = account_move(position, EDIT_FACTOR, "factor", diagnosis->account_figures.factor);
    if (has > 0 && has < needs && needs < 1)
        move.to = floor(move.from * has * (1 - needs) / (needs * (1 - has)));
    if (move.to >= 1 && !find_move(position, move.name))
        return put(position, move);
    return raise_account(position, EDIT_FLOOR, "floor", account->floor);
}

// Fractions that add up to more than 1 are scaled down. Returns more than 1 if none would do.
static double fraction_for(const NegotiatorPolicy *policy, const Group *group, double growth)
{
    const Group *parent = &policy->groups[group->parent];
    double sum = 0;
    for (Id id = parent->first_child; id < parent->first_child + parent->child_count; id++)
        sum += policy->groups[id].is_static ? 0 : policy->groups[id].quota;
    double others = sum - group->quota, wanted = growth * group->quota / fmax(sum, 1);
    if (others + wanted <= 1 || wanted >= 1)
        return wanted + others * (wanted >= 1);
    return wanted * others / (1 - wanted);
}

static bool raise_group(const Position *position, const Group *group, double quota, double needed)
{
    Arena *arena = position->arena;
    if (group->is_static || group->quota <= 0 || quota <= 0)
        return raise_knob(position, NULL, arena_format(arena, "GROUP_QUOTA_%s", group->name),
                          group->is_static ? group->quota : 0, needed);
    const char *name = arena_format(arena, "GROUP_QUOTA_DYNAMIC_%s", group->name);
    Move move = {name, .edit = {EDIT_SET, .name = name}, .from = group->quota, .step = 0.01};
    move.to = fraction_for(pool_of(position)->policy->negotiator, group, needed / quota);
    if (move.to <= 1)
        return raise_to(position, move, 1);
    return !group->accepts_surplus &&
           put_knob(position, NULL, arena_format(arena, "GROUP_ACCEPT_SURPLUS_%s", group->name),
                    "True", arena_format(arena, "let %s accept surplus", group->name));
}

// A group gains only if the groups above it have room too.
static bool raise_quota(const Position *position)
{
    const NegotiatorPolicy *policy = pool_of(position)->policy->negotiator;
    Census census = census_take(pool_of(position));
    double *in_use = mem_zeroed(policy->group_count, sizeof *in_use);
    for (Id id = (Id)policy->group_count - 1; id > ROOT_GROUP; id--)
        in_use[policy->groups[id].parent] += in_use[id] += census.groups.at[id].in_use;
    bool moved = false;
    for (Id id = position->diagnosis->group; id != ROOT_GROUP; id = policy->groups[id].parent) {
        const Group *group = &policy->groups[id];
        double quota = census.groups.at[id].subtree_quota,
               needed = in_use[id] + room_needed(position);
        if (id == position->diagnosis->group || (needed > quota && !group->accepts_surplus))
            moved |= raise_group(position, group, quota, needed);
    }
    free(in_use);
    census_free(&census);
    return moved;
}

static bool raise_running(const Position *position)
{
    const Pool *pool = pool_of(position);
    Id schedd = job_of(position)->schedd;
    double most = pool->policy->schedds.at[schedd]->max_running, placed = 0;
    vec_each(job, &pool->jobs)
        placed += job->schedd == schedd && (job->matched || job_has_shadow(job));
    return raise_knob(position, pool->schedds.count > 1 ? pool->schedds.at[schedd].name : NULL,
                      "MAX_JOBS_RUNNING", most, placed + (double)position->ahead + 1);
}

static const char *owner_test(const Position *position)
{
    Eval eval = pool_eval(pool_of(position));
    Text text = {0};
    text_add(&text, "TARGET.Owner =?= ");
    value_unparse(eval_in_ad(&eval, job_of(position)->ad, NAME_Owner), &text);
    eval_free(&eval);
    return text_finish(&text, position->arena);
}

// A dollar sign in a user's name would be read as a macro.
static bool widen_knob(const Position *position, const char *target, const char *name,
                       const char *also, const char *words)
{
    return !strchr(also, '$') &&
           put_knob(position, target, name,
                    arena_format(position->arena, "($(%s)) || (%s)", name, also), words);
}

// The usual rule for quotas, where there is no rule yet; else an exception for the job's cluster.
static bool allow_preemption(const Position *position)
{
    const NegotiatorPolicy *policy = pool_of(position)->policy->negotiator;
    const Diagnosis *diagnosis = position->diagnosis;
    const char *name = "PREEMPTION_REQUIREMENTS";
    bool moved =
        !policy->consider_preemption && put_knob(position, NULL, "NEGOTIATOR_CONSIDER_PREEMPTION",
                                                 "True", "turn NEGOTIATOR_CONSIDER_PREEMPTION on");
    if (!policy->preemption_requirements)
        return moved;
    bool is_owed =
        policy->group_count > 1 && diagnosis->group_figures.in_use < diagnosis->group_figures.quota;
    if (is_owed && !find_move(position, name) &&
        !can_be_true(expr_as_value(policy->preemption_requirements)))
        return widen_knob(position, NULL, name, UNDER_QUOTA_PREEMPTS,
                          "let groups under quota preempt those over");
    int cluster = job_of(position)->cluster;
    return widen_knob(position, NULL, name,
                      arena_format(position->arena, "%s && TARGET.ClusterId == %d",
                                   owner_test(position), cluster),
                      arena_format(position->arena, "let cluster %d preempt others", cluster));
}

static const Slot *slot_of(const Position *position)
{
    return &pool_of(position)->slots.at[position->diagnosis->slot];
}

static const Machine *machine_of(const Position *position)
{
    return &pool_of(position)->machines.at[slot_of(position)->machine];
}

static const char *slot_knob(const Position *position, const char *name)
{
    const Slot *slot = slot_of(position);
    const Config *config = pool_of(position)->policy->startds.at[slot->machine]->daemon.config;
    return slot_type_knob(config, slot->type, name, position->arena);
}

static bool widen_start(const Position *position)
{
    const char *machine = machine_of(position)->name, *knob = slot_knob(position, "START");
    return !find_move(position, knob) &&
           widen_knob(position, machine, knob, owner_test(position),
                      arena_format(position->arena, "let its owner's jobs start on %s", machine));
}

static bool end_retirement(const Position *position)
{
    const char *machine = machine_of(position)->name;
    return put_knob(position, machine, slot_knob(position, "MAXJOBRETIREMENTTIME"), "0",
                    arena_format(position->arena, "give jobs on %s no retirement time", machine));
}

static bool cancel_drain(const Position *position)
{
    if (position->diagnosis->slot == NO_ID || !machine_of(position)->drain)
        return false;
    const char *name = machine_of(position)->name;
    return put(position, (Move){name, arena_format(position->arena, "stop draining %s", name),
                                .edit = {EDIT_DRAIN, .target = name}});
}

static bool unset_constraint(const Position *position)
{
    Obstacle obstacle = position->diagnosis->obstacle;
    const char *name = obstacle == OBSTACLE_SLOT_CONSTRAINT  ? "NEGOTIATOR_SLOT_CONSTRAINT"
                       : obstacle == OBSTACLE_JOB_CONSTRAINT ? "NEGOTIATOR_JOB_CONSTRAINT"
                                                             : "NEGOTIATOR_SUBMITTER_CONSTRAINT";
    return put_knob(position, NULL, name, NULL, arena_format(position->arena, "unset %s", name));
}

static bool drop_clause(const Position *position)
{
    const Expr *dropped = position->diagnosis->clause;
    const Value *requirements = ad_find(job_of(position)->ad, NAME_Requirements);
    if (!dropped || !requirements || requirements->type != VALUE_EXPR)
        return false;
    Exprs clauses = {0};
    expr_conjuncts(requirements->expr, &clauses);
    Text rest = {0}, words = {0};
    bool found = false;
    vec_each(clause, &clauses) {
        found |= expr_hash(*clause) == expr_hash(dropped);
        if (expr_hash(*clause) == expr_hash(dropped))
            continue;
        text_add(&rest, rest.length ? " && (" : "(");
        expr_unparse(*clause, &rest);
        text_add_char(&rest, ')');
    }
    vec_free(&clauses);
    const char *name = name_text(NAME_Requirements);
    const Move *earlier = find_move(position, name);
    text_format(&words, "%s%s drop the job's clause ", earlier ? earlier->words : "",
                earlier ? "," : "");
    expr_unparse(dropped, &words);
    Move move = {name, string_trim(text_finish(&words, position->arena)),
                 .edit = {.text = rest.length ? text_finish(&rest, position->arena) : "true"},
                 .on_job = true};
    return found && put(position, move);
}

static bool shrink_requests(const Position *position)
{
    const Needs *needs = &position->diagnosis->needs;
    bool must = position->diagnosis->obstacle == OBSTACLE_SIZE;
    vec_each(need, needs)
        if (need->nearest < 1 || (!must && need->nearest * MOST_SHRINKING < need->asked))
            return false;
    bool moved = false;
    vec_each(need, needs)
        if (need->nearest < need->asked)
            moved |= put(position, (Move){name_text(need->request), .on_job = true,
                                          .from = need->asked, .to = floor(need->nearest)});
    return moved;
}

static bool make_smaller(const Position *position)
{
    return shrink_requests(position) || drop_clause(position);
}

static bool make_room(const Position *position)
{
    if (shrink_requests(position))
        return true;
    const NegotiatorPolicy *policy = pool_of(position)->policy->negotiator;
    if (policy->pslot_preemption)
        return allow_preemption(position);
    put_knob(position, NULL, "ALLOW_PSLOT_PREEMPTION", "True",
             "let one job displace several dynamic slots");
    if (!policy->consider_preemption)
        allow_preemption(position);
    return true;
}

bool moves_extend(const Position *position)
{
    static bool (*const against[OBSTACLE_COUNT])(const Position *) = {
        [OBSTACLE_SUBMITTER_CONSTRAINT] = unset_constraint,
        [OBSTACLE_JOB_CONSTRAINT] = unset_constraint,
        [OBSTACLE_SCHEDD_FULL] = raise_running,
        [OBSTACLE_REQUIREMENTS] = drop_clause,
        [OBSTACLE_SIZE] = make_smaller,
        [OBSTACLE_START] = widen_start,
        [OBSTACLE_UNAVAILABLE] = cancel_drain,
        [OBSTACLE_SLOT_CONSTRAINT] = unset_constraint,
        [OBSTACLE_ROOM] = make_room,
        [OBSTACLE_FRAGMENTATION] = make_room,
        [OBSTACLE_OWN_CLAIMS] = shrink_requests,
        [OBSTACLE_LIMIT] = raise_limit,
        [OBSTACLE_CEILING] = raise_ceiling,
        [OBSTACLE_QUOTA] = raise_quota,
        [OBSTACLE_SHARE] = raise_share,
        [OBSTACLE_NO_PREEMPTION] = allow_preemption,
        [OBSTACLE_PREEMPTION] = allow_preemption,
        [OBSTACLE_RETIREMENT] = end_retirement,
        [OBSTACLE_OTHERS_FIRST] = raise_share,
    };
    Obstacle obstacle = position->diagnosis->obstacle;
    return against[obstacle] && against[obstacle](position);
}

void moves_add_priority(const Position *position)
{
    const Pool *pool = pool_of(position);
    Eval eval = pool_eval(pool);
    double highest = 0;
    vec_each(job, &pool->jobs)
        if (job->prioritized && job->account == job_of(position)->account)
            highest = fmax(highest, (double)field_integer(&eval, job->ad, NAME_JobPrio, 0));
    eval_free(&eval);
    put(position, (Move){name_text(NAME_JobPrio), "put the job first in its user's queue",
                         .edit = {.text = arena_format(position->arena, "%.0f", highest + 1)},
                         .on_job = true});
}

void moves_add_release(const Position *position)
{
    put(position, (Move){"hold", "release the job", .on_job = true});
}
