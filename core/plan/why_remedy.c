// Looks for a small change that starts a job. Each trial is a run of the engine, and each that
// fails shows the next obstacle.
#include <math.h>

#include "core/plan/why_moves.h"
#include "core/pool/load.h"
#include "core/pool/records.h"

enum { MOST_TRIALS_OF_A_KIND = 4, MOST_TRIALS = 8 };

typedef struct {
    Why *why;
    Progress *progress;
    const Inquiry *unchanged;
    Pool *base;          // has the job
    const Edits *staged; // that `base` has yet to get, or NULL
    Store *store;        // of the job's altered ads
    JobKey key;
    const Guards *guards;
    Moves moves;
    int trials;
    Arena arena;
} Search;

static const char *move_value(const Move *move, Arena *arena)
{
    return move->words ? move->edit.text : arena_format(arena, "%.10g", move->to);
}

static void alter_job(Search *search, Job *job, const Move *move)
{
    const char *value = move_value(move, &search->arena);
    if (!value) {
        job->autocluster = 0;
        job->status = JOB_IDLE;
        return;
    }
    AdDraft draft = {search->store, .parent = job->ad};
    ad_draft_parse(&draft, name_of(move->name), value, NULL);
    Eval eval = pool_eval(search->base);
    job_set_ad(job, &eval, ad_draft_finish(&draft));
    eval_free(&eval);
}

// `earlier` may be NULL.
static Edits edits_of(Search *search, const Edits *earlier)
{
    Edits edits = {0};
    for (size_t i = 0; earlier && i < earlier->list.count; i++)
        edits_add(&edits, &earlier->list.at[i]);
    vec_each(move, &search->moves) {
        Edit edit = move->edit;
        edit.number = move->to;
        if (edit.kind == EDIT_SET)
            edit.text = move_value(move, &search->arena);
        if (!move->on_job)
            edits_add(&edits, &edit);
    }
    return edits;
}

// NULL if the daemons would refuse a move. The pool that it began from is not kept.
static Inquiry *run_trial(Search *search)
{
    Pool *pool = pool_fork(search->base);
    Id id = why_find_job(pool, search->key);
    vec_each(move, &search->moves)
        if (move->on_job)
            alter_job(search, &pool->jobs.at[id], move);
    Edits edits = edits_of(search, search->staged);
    search->trials++;
    Inquiry *trial =
        inquiry_try(pool, &edits, search->guards, search->unchanged->max_cycles, search->progress);
    edits_free(&edits);
    pool_free(pool);
    return trial;
}

static void add_quoted(Search *search, Text *text, const char *word)
{
    text_format(text, " %s", shell_quote(&search->arena, word));
}

static void add_job_command(Search *search, const Move *move, const char *value, Text *text)
{
    text_add(text, value ? "condor_qedit" : "condor_release");
    if (search->base->schedds.count > 1) {
        text_add(text, " -name");
        add_quoted(search, text, search->key.schedd);
    }
    text_format(text, " %d.%d", search->key.cluster, search->key.proc);
    if (value) {
        add_quoted(search, text, move->name);
        add_quoted(search, text, value);
    }
}

static const char *command_of(Search *search, const Move *move, Arena *arena)
{
    static const char *const verbs[] = {
        [EDIT_SET] = "set",
        [EDIT_UNSET] = "unset",
        [EDIT_FACTOR] = "userprio -setfactor",
        [EDIT_FLOOR] = "userprio -setfloor",
        [EDIT_CEILING] = "userprio -setceil",
        [EDIT_DRAIN] = "drain -cancel",
    };
    const Edit *edit = &move->edit;
    const char *value = move_value(move, arena);
    Text text = {0};
    if (move->on_job) {
        add_job_command(search, move, value, &text);
        return text_finish(&text, arena);
    }
    text_format(&text, "%s%s", verbs[edit->kind], edit->target && edit->name ? " --on" : "");
    if (edit->target)
        add_quoted(search, &text, edit->target);
    if (edit->name)
        add_quoted(search, &text, edit->name);
    if (value)
        text_format(&text, "%s%s", edit->kind == EDIT_SET ? " = " : " ", value);
    return text_finish(&text, arena);
}

static const char *describe_moves(const Moves *moves, Arena *arena)
{
    Text text = {0};
    for (size_t i = 0; i < moves->count; i++) {
        const Move *move = &moves->at[i];
        text_add(&text, !i ? "" : i + 1 < moves->count ? ", " : ", and ");
        if (move->words)
            text_add(&text, move->words);
        else
            text_format(&text, "%s %s from %.10g to %.10g",
                        move->to > move->from ? "raise" : "lower", move->name, move->from,
                        move->to);
    }
    return text_finish(&text, arena);
}

static void list_new_evictions(const Future *before, const Future *after, Events *evictions)
{
    Map known = {0};
    vec_each(cycle, &before->cycles)
        vec_each(event, &cycle->evicted)
            map_insert(&known, job_key_hash(event->job), NULL);
    vec_each(cycle, &after->cycles) {
        vec_each(event, &cycle->evicted) {
            bool added;
            map_insert(&known, job_key_hash(event->job), &added);
            if (added)
                vec_push(evictions, *event);
        }
    }
    map_free(&known);
}

static const char *broken_guard_words(const Future *future, Arena *arena)
{
    vec_each(verdict, &future->verdicts.list)
        if (verdict->state == GUARD_BROKEN && !verdict->broken_at_start)
            return arena_format(arena, " It breaks the guard %s.", verdict->guard.name);
    return "";
}

// Takes the moves as the remedy, if they start the job.
static bool adopt(Search *search, const Inquiry *trial)
{
    const Event *start = trial ? inquiry_start(trial, search->key) : NULL;
    if (!start)
        return false;
    Remedy *remedy = &search->why->remedy;
    Arena *arena = &search->why->strings;
    edits_free(&remedy->edits);
    remedy->edits = edits_of(search, NULL);
    remedy->change = describe_moves(&search->moves, arena);
    remedy->commands.count = remedy->evictions.count = 0;
    vec_each(move, &search->moves)
        vec_push(&remedy->commands, command_of(search, move, arena));
    list_new_evictions(&search->unchanged->future, &trial->future, &remedy->evictions);
    size_t count = remedy->evictions.count;
    remedy->outcome = arena_format(
        arena, "Job %d.%d then starts in cycle %d on %s, and the change evicts %s.%s",
        search->key.cluster, search->key.proc, start->cycle, slot_key_name(start->slot, arena),
        count ? format_count(arena, count, "job") : "no job",
        broken_guard_words(&trial->future, arena));
    return true;
}

static bool starts(Search *search)
{
    Inquiry *trial = run_trial(search);
    bool started = adopt(search, trial);
    inquiry_free(trial);
    return started;
}

// The first guess is most often the least, so one step less is tried before halving.
static void lessen(Search *search, Move *move)
{
    double fails = move->from, works = move->to, next = works - move->step;
    while (search->trials < MOST_TRIALS && next > fails + move->step / 2) {
        move->to = next;
        *(starts(search) ? &works : &fails) = next;
        next = fails + floor((works - fails) / move->step / 2 + 1e-9) * move->step;
    }
    move->to = works;
}

// A later move may have made an earlier one needless.
static void simplify(Search *search)
{
    Moves *moves = &search->moves;
    for (size_t i = moves->count - 1; i-- > 0 && search->trials < MOST_TRIALS;) {
        Move *move = &moves->at[i], dropped = *move;
        size_t after = (--moves->count - i) * sizeof *move;
        memmove(move, move + 1, after);
        if (starts(search))
            continue;
        memmove(move + 1, move, after);
        *move = dropped;
        moves->count++;
    }
    vec_each(move, moves)
        if (move->rises)
            lessen(search, move);
}

static Position position_in(Search *search, const Inquiry *inquiry, const Diagnoses *diagnoses,
                            Id job)
{
    Id place = diagnoses->list.count ? diagnoses->of_job.at[job] : NO_ID;
    return (Position){inquiry,
                      place == NO_ID ? NULL : &diagnoses->list.at[place],
                      job,
                      place == NO_ID ? 0 : why_jobs_ahead(inquiry->future.pool, diagnoses, job),
                      &search->moves,
                      &search->arena};
}

static bool extend_after(Search *search, const Inquiry *trial)
{
    Id job = trial ? why_find_job(trial->future.pool, search->key) : NO_ID;
    if (job == NO_ID)
        return false;
    Diagnoses diagnoses = why_diagnose(trial, (Focus){job, NO_ID, false}, NULL);
    Position position = position_in(search, trial, &diagnoses, job);
    bool extended = position.diagnosis && moves_extend(&position);
    diagnoses_free(&diagnoses);
    return extended;
}

static bool pursue(Search *search)
{
    bool more = search->moves.count > 0;
    for (int left = MOST_TRIALS_OF_A_KIND; more; left--) {
        Inquiry *trial = run_trial(search);
        more = !adopt(search, trial) && left > 1 && extend_after(search, trial);
        inquiry_free(trial);
    }
    return search->why->remedy.change != NULL;
}

// The job keeps its place in the queue, if the slots could take all that come before it.
static bool search_from(Search *search, Position position)
{
    if (!position.diagnosis) {
        moves_add_release(&position);
        return pursue(search);
    }
    Obstacle obstacle = position.diagnosis->obstacle;
    bool behind = obstacle == OBSTACLE_NOT_REQUESTED || obstacle == OBSTACLE_OWN_MATCHES ||
                  obstacle == OBSTACLE_LATER;
    bool crowded =
        position.diagnosis->slot != NO_ID && (double)position.ahead >= position.diagnosis->capacity;
    if (!behind && !(position.ahead && crowded) && moves_extend(&position) && pursue(search))
        return true;
    if (!behind && !position.ahead)
        return false;
    search->moves.count = position.ahead = 0;
    if (!moves_extend(&position) && !behind)
        return false;
    moves_add_priority(&position);
    return pursue(search);
}

bool why_find_remedy(Why *why, const Inquiry *inquiry, const Guards *guards, Progress *progress,
                     Error *error)
{
    Id job = why_find_job(inquiry->future.pool, why->stuck);
    if (job == NO_ID)
        return true;
    Search search = {why,
                     progress,
                     inquiry,
                     pool_fork(inquiry->pool),
                     inquiry->edits,
                     store_create(),
                     why->stuck,
                     .guards = guards};
    Diagnoses diagnoses = {0};
    if (inquiry->future.pool->jobs.at[job].status != JOB_HELD)
        diagnoses = why_diagnose(inquiry, (Focus){job, NO_ID, false}, NULL);
    Changes changes = {0};
    bool ok = true;
    // A job that the edits submit has to be there before it can be changed.
    if (search.staged && why_find_job(search.base, search.key) == NO_ID) {
        ok = edits_make(search.staged, search.base, &(EngineOptions){.still = true}, &changes,
                        error);
        search.staged = NULL;
    }
    // One that its factory has yet to make cannot be.
    if (ok && why_find_job(search.base, search.key) != NO_ID &&
        search_from(&search, position_in(&search, inquiry, &diagnoses, job)))
        simplify(&search);
    if (!why->remedy.change)
        why->remedy.outcome = search.trials ? "None of the changes that were tried starts it."
                                            : "No one small change would start it.";
    changes_free(&changes);
    diagnoses_free(&diagnoses);
    pool_free(search.base);
    store_release(search.store);
    vec_free(&search.moves);
    arena_free(&search.arena);
    return ok && (!progress_cancelled(progress) || fail(error, "cancelled"));
}
