// A pool held still, so that a page can read its rows on any thread while the session moves on.
// Counted. The functions that take a Model that is not const are for the thread that builds pages.
#pragma once

#include "core/plan/why.h"

typedef struct {
    _Atomic int references;
    Pool *pool;
    bool counted;
    Census census;
    Map job_ids, slot_ids;
    Reasons *reasons; // why its idle jobs wait, once a view has asked
} Model;

Model *model_create(const Pool *pool);
Model *model_retain(Model *model);
void model_release(Model *model); // NULL-safe

// Taken on first use.
const Census *model_census(Model *model);
// NO_ID if there is none. For a dynamic slot that is gone, or yet to be made, its parent.
Id model_find_job(Model *model, JobKey key);
Id model_find_slot(Model *model, SlotKey key);

typedef enum { SUBJECT_JOB, SUBJECT_SLOT, SUBJECT_GROUP } SubjectKind;

typedef struct {
    SubjectKind kind;
    Id id;
} Subject;

// What a user means by "2.4", "SCHEDD#2.4", "slot1@node1", a machine's name or a group's.
bool model_find_subject(const Model *model, const char *name, Subject *subject, Error *error);
// The same for a job that max_idle or max_materialize has yet to let into the queue.
bool model_find_unmade_job(const Model *model, const char *name, JobKey *key);

// "2.4"
const char *job_key_id(JobKey key, Arena *arena);
// As a command takes it: with its schedd, if the pool has several.
const char *job_key_word(const Pool *pool, JobKey key, Arena *arena);
