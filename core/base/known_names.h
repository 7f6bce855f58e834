// The attribute names that code refers to, as constants (see name.h). Each stands once.
#pragma once

// clang-format off
#define KNOWN_NAMES(X) \
    X(AccountingGroup) \
    X(AcctGroup) \
    X(AcctGroupUser) \
    X(Activity) \
    X(ClusterId) \
    X(ConcurrencyLimits) \
    X(Cpus) \
    X(CurrentRank) \
    X(CurrentTime) \
    X(Disk) \
    X(GPUs) \
    X(JobPrio) \
    X(JobStatus) \
    X(JobUniverse) \
    X(Machine) \
    X(Memory) \
    X(MY) \
    X(Name) \
    X(Owner) \
    X(ProcId) \
    X(QDate) \
    X(Rank) \
    X(RequestCpus) \
    X(RequestDisk) \
    X(RequestMemory) \
    X(Requirements) \
    X(Start) \
    X(State) \
    X(TARGET) \
    X(User)
// clang-format on
