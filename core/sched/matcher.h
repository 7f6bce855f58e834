// Sets one request at a time against a cycle's offers, and keeps what it learns for the others.
#pragma once

#include "core/sched/partition.h"

// What has been worked out, by the signatures of its Dependence.
typedef struct {
    Map found;
    Arena arena;
} Memo;

// To be mixed into the keys, so that those of one kind of thing are not another's.
enum { MEMO_NUMBERS, MEMO_FIGURES, MEMO_HOPEFULS, MEMO_CONDITION /* one for each Side */ };

typedef struct {
    Offers *offers;
    Finder finder;
    Partitions partitions;
    const Record *job;
    Credit credit; // for the job's own expressions
    // Each is new for every request, or whenever `lasting` is emptied. No two are the same.
    uint32_t request, era;
    Memo lasting;
    Memo until_match;
    size_t charges; // the ledger's, when `until_match` was emptied
    // If set, gets for each offer that is dropped the clause that dropped it.
    const Expr **culprits;
} Matcher;

void matcher_init(Matcher *matcher, Offers *offers);
void matcher_free(Matcher *matcher);
// Turns to a request, whose job has that ad.
void matcher_begin(Matcher *matcher, const Record *job, const Ad *ad);
Value matcher_evaluate(Matcher *matcher, const Expr *expr, Side side, Id offer);
// Of the offers by what the finder's last search found; NULL if that tells none apart.
Partition *matcher_partition(Matcher *matcher);

// Where to keep what has this dependence. It stays there at least until the next request.
static inline Memo *matcher_memo(Matcher *matcher, Dependence dependence)
{
    return dependence.on_usage ? &matcher->until_match : &matcher->lasting;
}
