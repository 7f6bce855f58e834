// What every daemon's config comes to, parsed and ready. Immutable and counted.
#pragma once

#include "core/config/user_map.h"
#include "core/pool/pool.h"
#include "core/submit/submit.h"

#define ROOT_GROUP_NAME "<none>"
enum { ROOT_GROUP = 0 };

typedef struct {
    const char *name; // interned
    Id parent;        // NO_ID for the root
    Id first_child, child_count;
    double quota; // as configured: a weight if static, else a fraction of the parent's
    bool is_static, accepts_surplus, autoregroup;
    double priority_factor; // 0 if not set
} Group;

// One daemon's config.
typedef struct DaemonPolicy DaemonPolicy;
struct DaemonPolicy {
    const Config *config;
    const UserMaps *maps;
    bool guessed; // its config was not to be had
    void (*release)(DaemonPolicy *daemon);
};

// Expressions that are not set are NULL.
typedef struct {
    DaemonPolicy daemon;
    const Group *groups; // breadth first from the root
    size_t group_count;
    Map group_ids;
    const Expr *preemption_requirements, *preemption_rank, *pre_job_rank, *post_job_rank;
    const Expr *slot_constraint, *poolsize_constraint, *job_constraint, *submitter_constraint;
    const Expr *group_sort, *slot_weight;
    bool consider_preemption, early_preemption, pslot_preemption, depth_first;
    bool requirements_stable, rank_stable, matchlist_caching;
    bool use_slot_weights, force_slot_weight, weighted_demand, discount_suspended;
    bool ignore_user_priorities, oversubscription, strict_quota;
    bool any_surplus; // some group accepts it
    double interval, half_life, allocation_rounds, round_robin_rate;
    double cycle_delay, min_interval; // each is a least time between cycles
    double default_factor, nice_factor, remote_factor;
    const char *local_domain;
    Strings insignificant; // job attributes that it keeps out of autoclusters
} NegotiatorPolicy;

typedef enum {
    PERIODIC_VACATE,
    PERIODIC_HOLD,
    PERIODIC_RELEASE,
    PERIODIC_REMOVE,
    PERIODIC_COUNT
} Periodic;

// The default on any access point with 10 GB of memory or more.
#define USUAL_MAX_JOBS_RUNNING 10000

struct ScheddPolicy {
    DaemonPolicy daemon;
    SubmitPolicy *submit; // NULL if its transforms or submit requirements have a fault
    Error submit_fault;
    const char *domain;                   // of its submitters; NULL to take each job's own
    const Expr *job_weight, *slot_weight; // the latter is NULL where it is just Cpus
    Exprs periodic[PERIODIC_COUNT];
    bool use_slot_weight, claim_leftovers, reuse_considers_limits, sends_reschedule;
    double max_running, periodic_interval, claim_timeout;
};

// For the slots of one SlotID.
typedef struct {
    const Ad *advertised; // what edits have changed since the slot's ad was made
    const Ad *internal;   // all that the config gives, PREEMPT and the like too
    bool has_rank;        // else the startd itself has no Rank, although it advertises 0.0
    const Expr *modify_request[FIRST_CUSTOM_RESOURCE];
} SlotPolicy;

typedef struct {
    DaemonPolicy daemon;
    const Config *advertised_config; // the config that the slots' ads reflect; NULL if guessed
    const SlotPolicy *slots;         // by SlotID, from 0
    size_t slot_count;
    Ids shared_attributes, child_attributes, job_attributes; // Names: STARTD_SLOT_ATTRS and kin
    NameFilter from_job;                                     // the last of those
    bool must_modify_request, gives_leftovers;
    bool ads_lag;  // its config has another START or RANK than its ads
    bool watchful; // it may evict, suspend or enter Owner state of its own accord
    double polling_interval;
} StartdPolicy;

// A map file or device inventory, by the last part of its path.
typedef struct {
    const char *name, *text;
} SiteFile;

struct Policy {
    _Atomic int references;
    const Policy *base;
    const NegotiatorPolicy *negotiator;
    Vec(const ScheddPolicy *) schedds; // by Id
    Vec(const StartdPolicy *) startds; // by machine
    Vec(SiteFile) files;
    Vec(DaemonPolicy *) owned;
    Store *store; // of the slot policies' ads
    Arena arena;
};

// Starts as `base`, which may be NULL; then the setters replace one daemon at a time.
Policy *policy_derive(const Policy *base);
const Policy *policy_retain(const Policy *policy);
void policy_release(const Policy *released); // NULL-safe

// Copies the text. Daemons that are set afterwards see it.
void policy_set_file(Policy *policy, const char *path, const char *text);
// NULL if there is none.
const SiteFile *policy_find_file(const Policy *policy, const char *path);
FileSupplier policy_files(const Policy *policy);

// These retain the config, and fail where the daemon would refuse it.
bool policy_set_negotiator(Policy *policy, const Config *config, bool guessed, Error *error);
bool policy_set_schedd(Policy *policy, Id schedd, const Config *config, bool guessed, Error *error);
// `advertised` is the config that the machine's ads reflect.
bool policy_set_startd(Policy *policy, const Pool *pool, Id machine, const Config *config,
                       const Config *advertised, bool guessed, Error *error);
// Gives a machine the policy of another, of the same config and slots.
void policy_share_startd(Policy *policy, Id machine, const StartdPolicy *startd);
// What a machine's ads reveal of its config, for one whose own was not to be had. Release it.
Config *startd_config_from_ads(const Pool *pool, Id machine_id);

// False only of a value that is false whatever the slot, the job and the time.
bool can_be_true(Value value);

// Whether the negotiator may give one submitter's slot to another, RANK aside.
bool policy_preempts_by_priority(const NegotiatorPolicy *negotiator);
// The group that a submitter's jobs count against.
Id policy_group_of(const NegotiatorPolicy *negotiator, const char *submitter);
// NO_ID if there is none of that name, in any letter case.
Id policy_find_group(const NegotiatorPolicy *negotiator, const char *name);
// The size of a concurrency limit. `configured`, unless NULL, tells whether it has a knob of its
// own.
double policy_limit(const NegotiatorPolicy *negotiator, const char *limit, bool *configured);
// The account's factor, or the one that it will be given.
double policy_factor(const NegotiatorPolicy *negotiator, const Account *account);

static inline const SlotPolicy *policy_of_slot(const Policy *policy, const Slot *slot)
{
    const StartdPolicy *startd = policy->startds.at[slot->machine];
    return &startd->slots[slot->number < startd->slot_count ? slot->number : 0];
}
