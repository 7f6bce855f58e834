// Edits to a pool's policy, and what an admin does with HTCondor's tools.
#pragma once

#include "core/pool/policy.h"
#include "core/sched/engine.h"

typedef enum {
    EDIT_SET,      // name = text, on target
    EDIT_UNSET,    // name, on target
    EDIT_CONFIG,   // the config file `name`, whose content is `text`, on target
    EDIT_MAP,      // the map file `name`, whose content is `text`
    EDIT_FACTOR,   // of the submitter `name`, to `number`; likewise the next three
    EDIT_PRIORITY, // the real priority
    EDIT_FLOOR,
    EDIT_CEILING,
    EDIT_DRAIN,  // the machines that `target` names, as `drain` says; DRAIN_NONE cancels
    EDIT_SUBMIT, // the submit file `name`, as the owner `text`, at the schedd `target` if given
} EditKind;

// `target` is "negotiator", "schedd", or the name or glob of machines or of a schedd. If it is
// NULL, an edit goes to the daemons that read it.
typedef struct {
    EditKind kind;
    const char *target, *name, *text;
    double number;
    Drain drain;
} Edit;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Edit) list;
    Arena strings;
} Edits;

// Copies the edit's strings.
void edits_add(Edits *edits, const Edit *edit);
void edits_free(Edits *edits);

// One thing that edits alter, for people to read.
typedef struct {
    const char *name;           // "GROUP_QUOTA_a", "factor of ann@example.org"
    const char *before, *after; // NULL where there is no value
    const char *where;          // "negotiator", "node1.example.org", "12 machines"
    const char *origin;         // of the value before: "10-site.conf:2", "default"; or NULL
} Change;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Change) list;
    Strings notes; // sentences: a restart that is needed, a submit that is refused
    Arena strings;
} Changes;

void changes_free(Changes *changes);

// Makes the edits: config first, then the rest in order. What they set off at once goes to the
// listener in `options`. After a failure the pool is fit only to free.
bool edits_make(const Edits *edits, Pool *pool, const EngineOptions *options, Changes *changes,
                Error *error);
// Takes back what `edits` did to the pool `before`, which has since become `pool`. Evicted jobs
// stay evicted, as they would. `next_clusters` has each schedd's, as the edits left them.
bool edits_revert(const Edits *edits, const Pool *before, const Ids *next_clusters, Pool *pool,
                  const EngineOptions *options, Error *error);
