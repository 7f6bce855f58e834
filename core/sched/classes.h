// Finds the attributes that an expression really reads, and puts a cycle's offers into classes by
// them, so that it is evaluated once for each distinct input.
#pragma once

#include "core/sched/ladder.h"
#include "core/sched/partition.h"

// Whose attributes an expression sees as MY.
typedef enum { SIDE_SLOT, SIDE_JOB } Side;

// What an expression's value depends on, for one request.
typedef struct {
    uint64_t signature; // the same for requests that the expression cannot tell apart
    bool fleeting;      // it may change with any match, so its values are not to be kept
} Dependence;

// What is known of one attribute. Each part is worked out when it is first needed.
typedef struct {
    const Column *column;
    const Partition *partition;
    const Ladder *ladder;
    bool ladder_tried;
    bool in_job;         // as the last search to look for it there found
    uint32_t visited[2]; // by Side: the last search to do so
} Facts;

typedef struct {
    const Offers *offers;
    Kins kins;
    Vec(Facts) facts; // by Name
    Map partitions;
    uint32_t searches;
    Ids slot_names; // that the last search found
    Arena arena;
} Classes;

// An offer that has not been altered. Its attributes come from the columns, which spares its ad a
// visit.
typedef struct {
    Record record;
    const Classes *classes;
    Id offer;
} ClassRecord;

ClassRecord class_record(const Classes *classes, Id offer);
Dependence classes_dependence(Classes *classes, const Expr *expr, Side side, const Record *job);
// Offers of one class give the expression the same value.
const Partition *classes_partition(Classes *classes, const Expr *expr, Side side,
                                   const Record *job);
const Column *classes_column(Classes *classes, Name name);
// NULL unless the attribute is all numbers.
const Ladder *classes_ladder(Classes *classes, Name name);
void classes_free(Classes *classes);
