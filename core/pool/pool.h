// The state of a pool: tables of plain rows that refer to each other by Id.
// Ads and policy are immutable and shared, so a fork copies only the rows. Names are interned.
#pragma once

#include "core/pool/hardware.h"
#include "core/submit/universe.h"

typedef struct Policy Policy;
typedef struct ScheddPolicy ScheddPolicy;

typedef uint32_t Id;
#define NO_ID UINT32_MAX

typedef enum { DRAIN_NONE, DRAIN_GRACEFUL, DRAIN_QUICK, DRAIN_FAST } Drain;

typedef enum { SHUTDOWN_NONE, SHUTDOWN_GRACEFUL, SHUTDOWN_PEACEFUL } Shutdown;

// One startd.
typedef struct {
    const char *name;
    const Hardware *hardware;
    Id first_slot; // then Slot.next, in the order slot1, slot1_1, slot1_2, slot2; left-overs last
    Drain drain;
    Shutdown shutdown;
    bool has_backfill;
    int64_t left_over_until; // when the collector drops the ads of such slots
    const Ad *first_ad;
    NameFilter varying; // the attributes in which some slot's ad differs from that one
} Machine;

typedef enum { SLOT_GONE, SLOT_STATIC, SLOT_PARTITIONABLE, SLOT_DYNAMIC } SlotKind;

typedef enum {
    STATE_OWNER,
    STATE_UNCLAIMED,
    STATE_MATCHED,
    STATE_CLAIMED,
    STATE_PREEMPTING,
    STATE_BACKFILL,
    STATE_DRAINED,
    STATE_COUNT,
} SlotState;

typedef enum {
    ACTIVITY_IDLE,
    ACTIVITY_BUSY,
    ACTIVITY_RETIRING,
    ACTIVITY_SUSPENDED,
    ACTIVITY_VACATING,
    ACTIVITY_KILLING,
    ACTIVITY_BENCHMARKING,
    ACTIVITY_COUNT,
} Activity;

// A submitter's hold on a slot, which can outlast a job.
typedef struct {
    const char *user;              // RemoteUser; NULL if there is no claim
    const char *limits;            // its concurrency limits, or NULL
    const char *group;             // RemoteGroup, or NULL
    const char *negotiating_group; // RemoteNegotiatingGroup, or NULL
    const char *grounds;           // on which it may preempt, in a few words, or NULL
    Id account, schedd, job;       // the schedd and the job may be NO_ID
    bool names_group;              // the job set AccountingGroup
    bool autoregroup;
    bool preempted;    // it had to wait for another claim to end
    double rank;       // the machine's RANK of the job when it started
    double reuse_rank; // the least RANK of a job that the schedd would run on it next
    int64_t since;
} Claim;

#define NO_CLAIM ((Claim){.account = NO_ID, .schedd = NO_ID, .job = NO_ID})

// Why a job has to leave its slot.
typedef enum {
    CAUSE_NONE,
    CAUSE_RANK,
    CAUSE_PRIORITY,
    CAUSE_BACKFILL,
    CAUSE_POLICY,
    CAUSE_DRAIN
} Cause;

// A job's stay on a slot.
typedef struct {
    const ScheddPolicy *shadow; // a job's shadow keeps the config that it started with
    int64_t started;
    int64_t suspended_for; // not counting a suspension that is still going on
    int64_t vacate_time;   // MachineMaxVacateTime, as pledged at the start
    Cause leaving;
    bool active;
    bool preempt_was_true;
    bool as_read; // the slot's ad describes this very job
} Activation;

// Daemons go on counting a slot at the weight that it had when they first counted it.
typedef struct {
    bool by_accountant;
    Id account;       // that the accountant charges; a match makes it the new submitter
    double weight;    // at which it does so
    double at_schedd; // the claim's weight there
} Booking;

typedef struct {
    const Ad *ad;         // as read; a dynamic slot that the simulation made has its parent's
    const char *top_name; // its name, or its parent's: "slot1@node1.example.org"
    Id machine, parent, next;
    uint16_t type, number, child_number; // SlotTypeID, SlotID, DSlotId
    uint16_t conflicts;                  // of a backfill slot, a bit for each resource
    SlotKind kind;
    SlotState state;
    Activity activity;
    bool backfill;
    bool left_over; // only its ad is there, from before its startd restarted
    int64_t entered_state, entered_activity;
    Amounts amounts; // of a partitionable slot, what its children have left it
    DeviceSet devices;
    Claim claim;
    Claim waiting; // a preempting claim, until the job has left
    Activation activation;
    Booking booking;
} Slot;

// HTCondor's own numbers.
typedef enum {
    JOB_GONE,
    JOB_IDLE,
    JOB_RUNNING,
    JOB_REMOVED,
    JOB_COMPLETED,
    JOB_HELD,
    JOB_TRANSFERRING,
    JOB_SUSPENDED,
} JobStatus;

// What has a job in place of the negotiator, whatever its universe.
typedef enum { DETOUR_NONE, DETOUR_ROUTER, DETOUR_DEDICATED, DETOUR_NOOP } Detour;

typedef struct {
    const Ad *ad;
    const char *hold_reason; // set if the simulation held it
    uint64_t autocluster;    // in which it waits, or last did; 0 until the engine needs it
    int64_t queued, entered_status, started;
    int32_t cluster, proc;
    int32_t cpus;                      // its RequestCpus as the schedd counts demand: 1 or more
    int32_t run_time;                  // seconds that this run takes, or 0 if that is not known
    uint16_t starts, holds, hold_code; // counted by the simulation, on top of the ad's
    uint8_t universe;
    bool matched : 1;     // idle, but spoken for by a claim
    bool changed : 1;     // the simulation has changed its status
    bool stand_in : 1;    // known only from the ad of its slot
    bool periodic : 1;    // has periodic expressions or a time limit of its own
    bool prioritized : 1; // has a JobPrio, or one of its kin, other than 0
    bool limited : 1;     // has ConcurrencyLimits
    bool may_linger : 1;  // has a KillSig or a VacateDelay
    bool steady : 1;      // its autocluster does not depend on what happens to it
    unsigned detour : 2;  // a Detour
    JobStatus status : 8;
    Id schedd, account, slot;
} Job;

// A cluster that has jobs yet to be made; see factory.h.
typedef struct {
    Job model; // of those
    int32_t next_proc, total;
    int32_t max_idle, max_jobs;
    int32_t idle, jobs; // in the queue; held ones count as idle
} Factory;

typedef struct {
    const char *name;
    int32_t next_cluster;
} Schedd;

// The real priority of a submitter that has used nothing.
#define BEST_PRIORITY 0.5

// A submitter as the accountant knows it: "physics.ann@example.org".
typedef struct {
    const char *name;
    double real_priority;
    double factor;      // 0 until it is first needed; from then on it no longer follows the config
    double charged;     // weighted use when the last cycle ended
    const char *group;  // in which the accountant counts it; NULL until it has
    double booked;      // what it counts there
    int floor, ceiling; // 0 and -1 if there is none
} Account;

// What the negotiator remembers of a group from its last cycle.
typedef struct {
    const char *name;
    double quota;
    int64_t served; // when its remainder last had a turn in the round robin
} GroupMemory;

// The accountant adds to a group's use as claims begin and end, and counts afresh only when it
// starts. So once running jobs have changed groups, its figures are off.
typedef struct {
    const char *group;
    double excess; // over its submitters' use
} Miscount;

// A batch of jobs that a scenario submits again and again.
typedef struct {
    const char *path, *owner;
    Ads jobs; // owned by the policy; empty if the schedd refuses them
    Id schedd;
    double mean_interval;
    int64_t next;
    size_t max_idle; // no more arrive while the submitter has this many idle
} Arrival;

typedef struct {
    Store *store; // owns the ads
    const Policy *policy;
    int64_t now, next_cycle;
    int64_t priorities_updated;
    int64_t still_until; // no job finishes or arrives before this
    uint64_t random_state;
    uint64_t autocluster_rule; // which attributes Job.autocluster stands for
    int cycles_run;
    // Rows of kind SLOT_GONE or status JOB_GONE are vacant: skip them.
    Vec(Machine) machines;
    Vec(Slot) slots;
    Vec(Job) jobs;
    Vec(Factory) factories;
    Vec(Schedd) schedds;
    Vec(Account) accounts;
    Vec(GroupMemory) groups;
    Vec(Miscount) miscounts;
    Vec(Arrival) arrivals;
    Ids significant; // Names: those that autoclusters stand for; empty until an engine needs them
    const Ad *first_ad;
    NameFilter varying; // the attributes in which some machine's first ad differs from that one
    Ids vacant_slots;
    Map account_ids;
    Strings gaps;         // sentences on what the source could not tell
    const Map *tie_names; // borrowed, or NULL: by hash_string, names to settle ties by instead
} Pool;

// The name whose hash gives a slot, a submitter or a schedd its place among equals.
const char *pool_tie_name(const Pool *pool, const char *name);

// Retains `store`. It has no policy until pool_set_policy.
Pool *pool_create(Store *store, int64_t now);
Pool *pool_fork(const Pool *pool);
void pool_free(Pool *pool); // NULL-safe
// Takes over the caller's reference. Submitters move to the groups that it gives them.
void pool_set_policy(Pool *pool, const Policy *policy);
// Notes, once, something that the source could not tell.
void pool_add_gap(Pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);

// These find by name, and add what is new.
Id pool_account(Pool *pool, const char *name);
Id pool_schedd(Pool *pool, const char *name);
Miscount *pool_miscount(Pool *pool, const char *group);
// NO_ID or NULL if there is none. Groups' names must be interned.
const Miscount *pool_find_miscount(const Pool *pool, const char *group);
Id pool_find_account(const Pool *pool, const char *name);
const GroupMemory *pool_group_memory(const Pool *pool, const char *name);

// A new dynamic slot, which has no resources yet and is not in the pool.
Slot slot_child_of(const Pool *pool, Id parent_id, uint16_t number);
// Links the slot into its machine. Pointers to slots do not survive this.
Id pool_add_slot(Pool *pool, const Slot *slot);
void pool_remove_slot(Pool *pool, Id id);
// Drops the rows of jobs that are gone, which changes the Ids of the others.
void pool_compact_jobs(Pool *pool);

// Declares `id` as each slot of a machine in turn. The body must not remove it.
#define machine_each_slot(id, pool, machine) \
    for (Id id = (pool)->machines.at[machine].first_slot; (id) != NO_ID; \
         (id) = (pool)->slots.at[id].next)

// The same for those that its startd has, which leaves out any that are left over.
#define startd_each_slot(id, pool, machine) \
    for (Id id = (pool)->machines.at[machine].first_slot; \
         (id) != NO_ID && !(pool)->slots.at[id].left_over; (id) = (pool)->slots.at[id].next)

// Name a slot or a job even after it is gone.
typedef struct {
    const char *top_name, *machine; // NULL if there is no slot
    uint16_t child_number;
} SlotKey;

typedef struct {
    const char *schedd; // NULL if there is no job
    int32_t cluster, proc;
} JobKey;

SlotKey pool_slot_key(const Pool *pool, Id slot_id);
JobKey pool_job_key(const Pool *pool, Id job_id);
uint64_t job_key_hash(JobKey key);
// "slot1_4@node1.example.org"
const char *slot_key_name(SlotKey key, Arena *arena);

// As HTCondor spells them.
const char *slot_state_name(SlotState state);
const char *activity_name(Activity activity);
// In lower case: "idle", "running", "held"; "rank", "priority", "backfill", "policy", "drain".
const char *job_status_name(JobStatus status);
const char *cause_name(Cause cause);

// As ad_find on the slot's ad. Most attributes come from one ad for the pool, or else one for each
// machine, which a pass over the slots then finds in the processor's cache.
static inline const Value *slot_as_read(const Pool *pool, const Slot *slot, Name name)
{
    const Machine *machine = &pool->machines.at[slot->machine];
    return ad_find(name_filter_may_have(&machine->varying, name) ? slot->ad
                   : name_filter_may_have(&pool->varying, name)  ? machine->first_ad
                                                                 : pool->first_ad,
                   name);
}

// Whether it takes no job, and its own are to leave.
static inline bool machine_is_closing(const Machine *machine)
{
    return machine->drain || machine->shutdown;
}

static inline bool slot_is_claimed(const Slot *slot)
{
    return slot->state == STATE_CLAIMED || slot->state == STATE_PREEMPTING;
}

// Whether it goes through the negotiator.
static inline bool job_is_matchable(const Job *job)
{
    return !job->detour && job->universe != UNIVERSE_SCHEDULER && job->universe != UNIVERSE_LOCAL &&
           job->universe != UNIVERSE_GRID && job->universe != UNIVERSE_PARALLEL;
}

// It runs, on a slot of this pool or of another.
static inline bool job_has_shadow(const Job *job)
{
    return job->slot != NO_ID || (job->status == JOB_RUNNING && job_is_matchable(job));
}

static inline bool job_awaits_match(const Job *job)
{
    return job->status == JOB_IDLE && !job->matched && job_is_matchable(job);
}

// Backfill slots offer the same cores over again, so they do not count.
double pool_cores(const Pool *pool);
// Seconds that the slot's job has run, less suspensions.
int64_t slot_run_time(const Slot *slot, int64_t now);
