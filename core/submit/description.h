// condor_submit's half: reads a submit file into what it would send to the schedd.
#pragma once

#include "core/submit/run.h"

// How a proc differs from its cluster's ad. Procs that differ alike share one.
typedef struct {
    const Attribute *changes;
    size_t count;
} Proc;

typedef struct {
    const Ad *ad; // that of the first proc
    Vec(const Proc *) procs;
} Cluster;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Cluster) clusters;
    Arena arena;
} Description;

bool description_read(Description *description, SubmitRun *run, Error *error);
void description_free(Description *description);
