// Sets one request at a time against a cycle's offers, and keeps what it learns for the others.
#pragma once

#include "core/sched/partition.h"

// To be mixed into the memo's keys, so that those of one kind of thing are not another's.
enum {
    MEMO_TRUTHS,
    MEMO_NUMBERS,
    MEMO_NUMERIC_COLUMN,
    MEMO_HOPEFULS,
    MEMO_CONDITION /* one for each Side */
};

// What one expression gives one kind of request, for each class of a partition. 0 is not yet known.
typedef struct {
    void *by_class;
    size_t count;
    Arena *arena;
} Answers;

// What holds in every cycle of an engine. A zeroed one is empty and ready.
struct Lore {
    Partitions partitions;
    Map answers;
    Arena arena;
};

void lore_free(Lore *lore);

typedef struct {
    Offers *offers;
    Lore *lore;
    Finder finder;
    Partitions partitions;
    const Record *job;
    Credit credit;         // for the job's own expressions
    uint32_t request, era; // from one count: of this request, and of the memo's last emptying
    Map memo;              // what has been worked out, mostly by the signatures of its Dependence
    Arena kept;            // all that it points to, which stays at least until the next request
    // If set, gets for each offer that is dropped the clause that dropped it.
    const Expr **culprits;
} Matcher;

void matcher_init(Matcher *matcher, Offers *offers);
void matcher_free(Matcher *matcher);
// Turns to a request, whose job has that ad.
void matcher_begin(Matcher *matcher, const Record *job, const Ad *ad);
// Goes on with another record of the same request.
void matcher_view_as(Matcher *matcher, const Record *job);
Value matcher_evaluate(Matcher *matcher, const Expr *expr, Side side, Id offer);
// Of the offers by what the finder's last search found; NULL if that tells none apart.
Partition *matcher_partition(Matcher *matcher);
// `kind` is a MEMO_. They last for the engine if they cannot change, and else are new.
Answers *matcher_answers(Matcher *matcher, int kind, const Dependence *dependence,
                         const Partition *partition);

// Each answer takes `size` bytes.
static inline void *answer_at(Answers *answers, uint32_t class, size_t size)
{
    if (class >= answers->count)
        answers->by_class =
            arena_grow(answers->arena, answers->by_class, &answers->count, class + 1, size);
    return (char *)answers->by_class + class * size;
}
