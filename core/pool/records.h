// Slots and jobs as expressions see them: the ad that was read, under the state of the moment.
// A record is valid until the pool changes.
#pragma once

#include "core/pool/pool.h"

// How far attributes that are worked out by evaluation may lead to more of the same.
enum { SLOT_RECORD_MAX_DEPTH = 2 };

typedef struct {
    Record record;
    const Pool *pool;
    const Slot *slot;
    Eval *eval;
    bool internal; // as the startd itself sees it, with PREEMPT and the like
    int depth;     // of attributes that are worked out by evaluation
} SlotRecord;

typedef struct {
    Record record;
    const Pool *pool;
    const Job *job;
} JobRecord;

// A few attributes in front of another record.
typedef struct {
    Record record;
    const Record *base;
    uint64_t names; // a bit that several share, for each that it has
    size_t count;
    Attribute attributes[2 * MAX_RESOURCES];
} Overlay;

// A context at the pool's time, with the negotiator's user maps. The caller frees it.
Eval pool_eval(const Pool *pool);

SlotRecord slot_record(const Pool *pool, Id slot, Eval *eval);
SlotRecord slot_record_internal(const Pool *pool, Id slot, Eval *eval);
// The record's own `find`.
bool slot_find(const SlotRecord *record, Name name, Arena *scratch, Value *value);

typedef enum {
    ORIGIN_NONE,   // the slot lacks it
    ORIGIN_STORED, // config, or what its machine's ads have in common
    ORIGIN_AMOUNT, // the slot's own amount of a resource
    ORIGIN_HOLDER, // the negotiator's figures for the account that holds it
    ORIGIN_STATE,  // the slot's state, which gives a literal or nothing
    ORIGIN_OTHER,
} Origin;

// Where an attribute comes from, with its value if that is ORIGIN_STORED, or the index of the
// resource if it is ORIGIN_AMOUNT. Slots with the same key get the same answer.
Origin slot_attribute_origin(const SlotRecord *record, Name name, Value *value);
uint64_t slot_storage_key(const Pool *pool, const Slot *slot);
// What the slot's ad and config say, whatever its state.
bool slot_find_stored(const SlotRecord *record, Name name, Value *value);
JobRecord job_record(const Pool *pool, Id job);
Overlay overlay_on(const Record *base);
void overlay_set(Overlay *overlay, Name name, Value value);
// An integer if the amount is whole, as HTCondor writes amounts.
Value value_of_amount(double amount);

// Whether the attribute can differ between jobs that share an ad and have not changed.
bool job_row_holds(Name name);
// Whether it can differ from the ad's, besides those, once the job has changed.
bool job_history_holds(Name name);
// A count or a duration from an expression, cut to between 0 and INT32_MAX.
int64_t whole_number(double number);

// Append the whole ad as it now stands, unevaluated and sorted by name.
void slot_attributes(const SlotRecord *slot, Attributes *attributes);
void job_attributes(const JobRecord *job, Arena *scratch, Attributes *attributes);
// The same for any record, whose attributes are among the known names and those of `ads`.
void record_attributes(const Record *record, const Ad *const *ads, size_t ad_count, Arena *scratch,
                       Attributes *attributes);

// Whether an ad's Rank is the 0.0 that a startd with no RANK advertises.
bool is_stand_in_rank(const Value *rank);
// Whether the slot's resources are in use, as opposed to on offer.
bool slot_holds_resources(const Slot *slot);
// Those of the devices that are of one resource, as AvailableGPUs lists them.
Value device_list(const Pool *pool, const Hardware *hardware, const Resource *resource,
                  const DeviceSet *devices);
bool is_device_list(const Pool *pool, const Slot *slot, Name name);
// What a slot advertises: a backfill slot does not offer what primary slots are using.
Amounts slot_offered(const Pool *pool, const Slot *slot, DeviceSet *devices);
// The devices of a machine's primary slots that are claimed.
DeviceSet machine_primary_devices(const Pool *pool, Id machine);
// Seconds until the slot's job has had its MaxJobRetirementTime.
int64_t slot_retirement_left(const SlotRecord *record);
