// The evaluator. It does no I/O: the clock, randomness and user maps come in a context.
#pragma once

#include "core/classad/ad.h"
#include "core/classad/meter.h"

// What an expression sees as MY or TARGET. Embed one first in a struct to compute attributes.
typedef struct Record Record;
struct Record {
    // Gives a literal, a list or a VALUE_EXPR; false if there is no such attribute.
    bool (*find)(const Record *record, Name name, Arena *scratch, Value *value);
};

typedef struct {
    Record record;
    const Ad *ad;
} AdRecord;

typedef struct {
    Record record;
    const AdDraft *draft;
} DraftRecord;

AdRecord record_of_ad(const Ad *ad);
DraftRecord record_of_draft(const AdDraft *draft);

// Zero it, set what applies, and eval_free it. One thread at a time.
typedef struct {
    int64_t now;
    uint64_t random_state;
    // For userMap(): what `user` maps to in the named map, or NULL.
    const char *(*map_user)(const void *maps, const char *map, const char *user, Arena *scratch);
    const void *maps;
    // For ResourcesInUseByUser() and ...ByUsersGroup(), which only the negotiator has.
    bool (*usage_of)(const void *accountant, const char *user, bool of_group, double *usage);
    const void *accountant;
    // For SlotEval(), which only the startd has: the first slot whose name starts so, or NULL.
    const Record *(*slot_named)(const void *machine, const char *name);
    const void *machine;
    size_t overruns; // evaluations that ran out of work, and so gave error
    WorkMeter meter;
    // Holds the strings, lists and ads of results, until the caller clears it.
    Arena scratch;
} Eval;

// A list or an ad in a result is evaluated throughout, and needs neither record any more.
// `my` and `target` may be NULL. An unscoped name is looked up in `my`, then in `target`.
Value eval_expr(Eval *eval, const Expr *expr, const Record *my, const Record *target);

// Work for a series of evaluations, such as those of one job on every slot.
typedef struct {
    uint64_t holder; // names it; one that has spent its credit gets no other from this Eval
    int64_t steps;   // left; beyond them it may draw one ration
    bool is_spent;   // or one of the series has overrun; the rest are errors
} Credit;

Value eval_on_credit(Eval *eval, Credit *credit, const Expr *expr, const Record *my,
                     const Record *target);

// An attribute of `my`; undefined if it has none.
Value eval_attribute(Eval *eval, Name name, const Record *my, const Record *target);
// What a record or an ad gave: a VALUE_EXPR is evaluated, and anything else is itself.
Value eval_value(Eval *eval, Value value, const Record *my, const Record *target);
// An attribute of an ad that stands alone.
Value eval_in_ad(Eval *eval, const Ad *ad, Name name);

// An attribute of a nested ad.
Value eval_nested(Eval *eval, const Nested *nested, Name name);
void eval_free(Eval *eval);
