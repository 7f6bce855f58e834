// Sums over machines and jobs that several views share.
#pragma once

#include "core/pool/pool.h"

#define NO_RESOURCE SIZE_MAX

// Backfill slots lend what primary slots own, so they add to the use and not to the total.
typedef struct {
    Amounts total, used;
} MachineUse;

MachineUse machine_use(const Pool *pool, Id machine);
// Whether the views count it as running.
static inline bool job_is_under_way(const Job *job)
{
    return job->status == JOB_RUNNING || job->status == JOB_SUSPENDED ||
           job->status == JOB_TRANSFERRING;
}

// The index of the resource with that name, or NO_RESOURCE.
size_t hardware_resource(const Hardware *hardware, Name name);
// With numbers in numeric order. The caller frees it.
Ids machines_by_name(const Pool *pool);
