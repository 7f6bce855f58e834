#include "core/sched/slot_clauses.h"

// Bounds the work on attributes that refer to each other.
enum { MOST_EXPANSIONS = 32 };

typedef struct {
    const Column *column;
    Value value;
} Opened;

typedef struct {
    Matcher *matcher;
    SlotClauses found;
    Map clause_ids;
    // Of the offer that was split last:
    Ids clauses;
    Vec(Opened) opened; // to find them
    bool by_kin;        // so that its kin has the same
} Splitter;

static void add_clause(Splitter *splitter, const Expr *expr)
{
    Id id = map_number(&splitter->clause_ids, expr ? expr_hash(expr) : 0);
    if (id == splitter->found.all.count)
        vec_push(&splitter->found.all, (SlotClause){.test = {expr, .side = SIDE_SLOT}});
    vec_push(&splitter->clauses, id);
}

static Value value_in(const Splitter *splitter, const Column *column, Id offer)
{
    Value value;
    return column_find(column, splitter->matcher->offers, offer, &value) ? value
                                                                         : value_undefined();
}

// `whole` is the clause that names the attribute, which stands if it cannot be split further.
static void open_attribute(Splitter *splitter, Id offer, Name name, const Expr *whole)
{
    const Column *column = finder_column(&splitter->matcher->finder, name);
    Value value = value_in(splitter, column, offer);
    vec_push(&splitter->opened, (Opened){column, value});
    splitter->by_kin &= column_is_by_kin(column);
    if (value.type != VALUE_EXPR) {
        if (whole || !value_is_true(value))
            add_clause(splitter, whole);
        return;
    }
    const Reads *reads = reads_of(&splitter->matcher->offers->engine->reads, value.expr);
    for (size_t i = 0; i < reads->clause_count; i++) {
        Reference only;
        if (splitter->opened.count < MOST_EXPANSIONS &&
            expr_is_reference(reads->clauses[i], &only) && only.scope != SCOPE_TARGET)
            open_attribute(splitter, offer, only.name, reads->clauses[i]);
        else
            add_clause(splitter, reads->clauses[i]);
    }
}

// Neighbours nearly always have the same policy.
static bool splits_as_before(const Splitter *splitter, Id offer)
{
    vec_each(opened, &splitter->opened)
        if (!value_is_copy(value_in(splitter, opened->column, offer), opened->value))
            return false;
    return splitter->opened.count > 0;
}

static void add_holders(Splitter *splitter, Id word, uint64_t holders)
{
    SlotClauses *found = &splitter->found;
    for (Id depth = 0; depth < splitter->clauses.count; depth++) {
        SlotClause *clause = &found->all.at[splitter->clauses.at[depth]];
        if (!clause->test.places || found->holdings.at[clause->newest].word != word) {
            clause->newest = (Id)found->holdings.count;
            vec_push(&found->holdings,
                     (Holding){splitter->clauses.at[depth], word, .place = clause->test.places++});
        }
        Holding *holding = &found->holdings.at[clause->newest];
        holding->offers |= holders;
        holding->depth = depth > holding->depth ? depth : holding->depth;
    }
}

static int compare_holdings(const void *left, const void *right)
{
    const Holding *a = left, *b = right;
    return a->word != b->word     ? COMPARE(a->word, b->word)
           : a->depth != b->depth ? COMPARE(a->depth, b->depth)
                                  : COMPARE(a->clause, b->clause);
}

// A slot's clauses are tried in the order that it has them, so that the first to fail is blamed.
static void put_in_order(SlotClauses *found)
{
    bool sorted = true;
    for (size_t i = 1; i < found->holdings.count; i++)
        sorted &= compare_holdings(&found->holdings.at[i - 1], &found->holdings.at[i]) < 0;
    if (!sorted)
        vec_sort(&found->holdings, compare_holdings);
    for (Id i = 0; i < found->holdings.count; i++) {
        Holding *holding = &found->holdings.at[i];
        SlotClause *clause = &found->all.at[holding->clause];
        holding->earlier = holding->place ? clause->newest : NO_ID;
        clause->newest = i;
        if (clause->test.places == 1 && !(holding->offers & (holding->offers - 1)))
            clause->test.places = 0;
    }
}

static void split_word(Splitter *splitter, Id word)
{
    uint64_t alike = 0;
    for (const Peers *kin = splitter->matcher->offers->kins_in[word]; kin->offers; kin++) {
        for (uint64_t left = kin->offers; left; left &= ~alike) {
            Id offer = offer_of_bit(word, left);
            if (!splits_as_before(splitter, offer)) {
                if (alike)
                    add_holders(splitter, word, alike);
                alike = splitter->clauses.count = splitter->opened.count = 0;
                splitter->by_kin = true;
                open_attribute(splitter, offer, NAME_Requirements, NULL);
            }
            alike |= splitter->by_kin ? left : left & -left;
        }
    }
    add_holders(splitter, word, alike);
    vec_push(&splitter->found.ends, (Id)splitter->found.holdings.count);
}

SlotClauses slot_clauses_collect(Matcher *matcher)
{
    Splitter splitter = {.matcher = matcher};
    for (Id word = 0; word < matcher->offers->words; word++)
        split_word(&splitter, word);
    put_in_order(&splitter.found);
    map_free(&splitter.clause_ids);
    vec_free(&splitter.clauses);
    vec_free(&splitter.opened);
    return splitter.found;
}

void slot_clauses_free(SlotClauses *clauses)
{
    vec_free(&clauses->all);
    vec_free(&clauses->holdings);
    vec_free(&clauses->ends);
}

static uint64_t keep(Matcher *matcher, SlotClauses *clauses, const Holding *holding,
                     uint64_t offers)
{
    uint64_t tested = offers & holding->offers;
    if (!tested)
        return offers;
    return (offers & ~tested) | test_keep(matcher, &clauses->all.at[holding->clause].test,
                                          holding->word, holding->place, tested);
}

static Id first_holding(const SlotClauses *clauses, size_t word)
{
    return word ? clauses->ends.at[word - 1] : 0;
}

uint64_t slot_clauses_keep(Matcher *matcher, SlotClauses *clauses, size_t word, uint64_t offers)
{
    for (Id i = first_holding(clauses, word); offers && i < clauses->ends.at[word]; i++)
        offers = keep(matcher, clauses, &clauses->holdings.at[i], offers);
    return offers;
}

uint64_t slot_clauses_keep_viable(Matcher *matcher, SlotClauses *clauses, size_t word,
                                  uint64_t offers)
{
    for (Id i = first_holding(clauses, word); offers && i < clauses->ends.at[word]; i++) {
        const Holding *holding = &clauses->holdings.at[i];
        if (offers & holding->offers &&
            test_is_constant(matcher, &clauses->all.at[holding->clause].test))
            offers = keep(matcher, clauses, holding, offers);
    }
    return offers;
}

bool slot_clause_apply(Matcher *matcher, SlotClauses *clauses, Id clause, uint64_t *set)
{
    bool dropped = false;
    for (Id i = clauses->all.at[clause].newest; i != NO_ID; i = clauses->holdings.at[i].earlier) {
        const Holding *holding = &clauses->holdings.at[i];
        uint64_t kept = keep(matcher, clauses, holding, set[holding->word]);
        dropped |= kept != set[holding->word];
        set[holding->word] = kept;
    }
    return dropped;
}
