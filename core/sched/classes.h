// Puts a cycle's offers into classes by the attributes that an expression really reads, so that
// it is evaluated once for each distinct input.
#pragma once

#include "core/sched/offer.h"

// Whose attributes an expression sees as MY.
typedef enum { SIDE_SLOT, SIDE_JOB } Side;

typedef struct {
    const uint32_t *class_of; // by offer
    size_t count;
    const uint64_t *members; // a set for each class, if they are few; else NULL
} Partition;

// What an expression's value depends on, for one request.
typedef struct {
    uint64_t signature; // the same for requests that the expression cannot tell apart
    const Partition *partition;
    bool fleeting; // it may change with any match, so its values are not to be kept
} Dependence;

typedef struct {
    const Offers *offers;
    Map columns, partitions;
    Ids names[2]; // room to work in, by Side
    Arena arena;
} Classes;

// An offer that has not been altered. Its numbers come from the columns, which spares its ad a
// visit.
typedef struct {
    Record record;
    const Classes *classes;
    Id offer;
} ClassRecord;

ClassRecord class_record(const Classes *classes, Id offer);
Dependence classes_dependence(Classes *classes, const Expr *expr, Side side, const Record *job);
// The classes by one attribute's unevaluated value.
const Partition *classes_by_attribute(Classes *classes, Name name);
void classes_free(Classes *classes);
