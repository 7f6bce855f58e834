// Finds what an expression really reads, of one request and of a cycle's offers, so that it is
// evaluated once for each distinct input.
#pragma once

#include "core/sched/column.h"

// Whose attributes an expression sees as MY.
typedef enum { SIDE_SLOT, SIDE_JOB } Side;

typedef struct {
    uint64_t signature; // the same wherever the expression cannot tell two requests apart
    bool opaque;        // any two evaluations may differ, so its values are not to be kept
    bool on_usage;      // it may change with any match
    bool on_clock;      // or from one cycle to the next
    bool constant;      // within a cycle, whatever the job
} Dependence;

// What is known of one attribute.
typedef struct {
    const Column *column; // NULL until it is needed
    uint32_t visited[2];  // by Side: the last search to look for it there
    uint32_t request;     // the last in which it was looked up; the rest is what that found
    bool in_job;
    uint64_t job_hash;
    const Reads *job_reads; // NULL unless it is an expression
} Facts;

typedef Vec(Aspect) Aspects;

typedef struct {
    const Offers *offers;
    const Record *job;
    uint32_t request, searches; // both count from 1
    Vec(Facts) facts;           // by Name
    Aspects uneven; // those in which offers differ, of the attributes that the last search found
    Ids of_job;     // the Names that it looked for in the job
} Finder;

void finder_begin(Finder *finder, const Record *job);
Dependence finder_search(Finder *finder, const Expr *expr, Side side);
// Whether a schedd would get the same value, and for any job of the request's autocluster.
bool finder_schedd_agrees(Finder *finder, const Expr *expr, Side side);
const Column *finder_column(Finder *finder, Name name);
void finder_free(Finder *finder);
