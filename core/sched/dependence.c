#include "core/sched/dependence.h"

#include "core/base/hash.h"
#include "core/sched/autocluster.h"

// Following a longer chain of attributes costs more than evaluating it.
enum { MOST_NAMES = 400 };

typedef struct {
    Finder *finder;
    bool both_sides; // under countMatches and the like, a name may be looked up in either ad
    uint64_t signature;
    unsigned flags;
    size_t names;
} Search;

void finder_begin(Finder *finder, const Record *job)
{
    finder->job = job;
    finder->request++;
}

// Valid until the next call.
static Facts *facts_of(Finder *finder, Name name)
{
    vec_extend_to(&finder->facts, name + 1);
    return &finder->facts.at[name];
}

const Column *finder_column(Finder *finder, Name name)
{
    Facts *facts = facts_of(finder, name);
    if (!facts->column)
        facts->column = column_survey(finder->offers, name);
    return facts->column;
}

static void follow(Search *search, const Reference *references, size_t count, Side side);

static void follow_reads(Search *search, const Reads *reads, Side side)
{
    search->flags |= reads->flags;
    follow(search, reads->references, reads->reference_count, side);
}

static void visit_slot(Search *search, Name name, bool type_only)
{
    const Column *column = finder_column(search->finder, name);
    if (column->uneven)
        vec_push(&search->finder->uneven, (Aspect){column, type_only});
    search->flags |= column->flags;
    follow(search, column->references.at, column->references.count, SIDE_SLOT);
}

static void look_up(Finder *finder, Name name, Facts *facts)
{
    Engine *engine = finder->offers->engine;
    Value value;
    facts->request = finder->request;
    facts->in_job = finder->job->find(finder->job, name, &engine->eval.scratch, &value);
    facts->job_hash = facts->in_job ? value_hash(value) : 0;
    facts->job_reads =
        facts->in_job && value.type == VALUE_EXPR ? reads_of(&engine->reads, value.expr) : NULL;
}

static void visit_job(Search *search, Name name)
{
    Facts *facts = &search->finder->facts.at[name];
    if (facts->request != search->finder->request)
        look_up(search->finder, name, facts);
    vec_push(&search->finder->of_job, name);
    search->signature = hash_mix(search->signature, facts->job_hash);
    if (facts->job_reads)
        follow_reads(search, facts->job_reads, SIDE_JOB);
}

static void read_whole(Finder *finder, Name name)
{
    vec_each(aspect, &finder->uneven)
        aspect->type_only &= aspect->column->name != name;
}

// Returns whether the attribute is sure to be found on that side.
static bool visit(Search *search, Side side, const Reference *reference)
{
    Finder *finder = search->finder;
    Name name = reference->name;
    uint32_t *visited = &facts_of(finder, name)->visited[side];
    if (*visited != finder->searches) {
        if (++search->names > MOST_NAMES) {
            search->flags |= EXPR_READS_ANY;
            return true;
        }
        *visited = finder->searches;
        if (side == SIDE_SLOT)
            visit_slot(search, name, reference->type_only);
        else
            visit_job(search, name);
    } else if (side == SIDE_SLOT && !reference->type_only) {
        read_whole(finder, name);
    }
    const Facts *facts = &finder->facts.at[name];
    return side == SIDE_SLOT ? column_is_everywhere(facts->column) : facts->in_job;
}

static void follow(Search *search, const Reference *references, size_t count, Side side)
{
    for (size_t i = 0; i < count; i++) {
        Scope scope = references[i].scope;
        bool settled = (scope != SCOPE_TARGET || search->both_sides) &&
                       (visit(search, side, &references[i]) || scope == SCOPE_MY);
        if (!settled || search->both_sides)
            visit(search, side == SIDE_SLOT ? SIDE_JOB : SIDE_SLOT, &references[i]);
    }
}

static Search search_from(Finder *finder, const Expr *expr, Side side, bool both_sides)
{
    Search search = {finder, both_sides, .signature = expr_hash(expr) + side};
    finder->searches++;
    finder->uneven.count = finder->of_job.count = 0;
    follow_reads(&search, reads_of(&finder->offers->engine->reads, expr), side);
    return search;
}

static bool is_opaque(const Search *search)
{
    return search->flags & (EXPR_READS_ANY | EXPR_IS_RANDOM) ||
           search->finder->offers->engine->options.pairwise;
}

Dependence finder_search(Finder *finder, const Expr *expr, Side side)
{
    Search search = search_from(finder, expr, side, false);
    if (search.flags & EXPR_SHIFTS_SCOPE)
        search = search_from(finder, expr, side, true);
    bool on_usage = search.flags & EXPR_READS_USAGE, opaque = is_opaque(&search);
    return (Dependence){search.signature, opaque, on_usage, search.flags & EXPR_READS_CLOCK,
                        .constant = !opaque && !on_usage && !finder->of_job.count};
}

bool finder_schedd_agrees(Finder *finder, const Expr *expr, Side side)
{
    Search search = search_from(finder, expr, side, false);
    vec_each(name, &finder->of_job)
        if (is_submitters_attribute(*name) ||
            autoclusters_ignore(finder->offers->ledger->policy, *name))
            return false;
    return !is_opaque(&search) && !(search.flags & ~(unsigned)EXPR_READS_CLOCK);
}

void finder_free(Finder *finder)
{
    vec_free(&finder->facts);
    vec_free(&finder->uneven);
    vec_free(&finder->of_job);
}
