// The changes that a remedy is made of, one for each obstacle that the job meets.
#pragma once

#include "core/plan/why_parts.h"

typedef struct {
    const char *name;      // of what changes; a later move of the same name replaces this one
    const char *words;     // "let X preempt"; NULL where the move is a number
    Edit edit;             // unless it is the job that changes
    bool on_job;           // then `edit.text` is the new value of the attribute `name`, or NULL to
                           // release the job
    double from, to, step; // of a number
    bool rises;            // a number for which less is a smaller change
} Move;

typedef Vec(Move) Moves;

// How the job stands after the moves so far.
typedef struct {
    const Inquiry *inquiry;
    const Diagnosis *diagnosis;
    Id job;
    size_t ahead; // waiting jobs that have to start before it does
    Moves *moves;
    Arena *arena;
} Position;

// Adds or enlarges moves against the obstacle. False if there is nothing left to try.
bool moves_extend(const Position *position);
// Puts the job before all of its submitter's others.
void moves_add_priority(const Position *position);
void moves_add_release(const Position *position);
