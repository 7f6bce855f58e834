// Splitting partitionable slots, and what backfill slots owe to primary ones.
#include <math.h>

#include "core/base/bitset.h"
#include "core/sched/consumption.h"
#include "core/sched/startd.h"

// One request being fitted to a partitionable slot.
typedef struct {
    Eval *eval;
    const Hardware *hardware;
    SlotRecord parent;
    Overlay request;
} Fitting;

static bool parent_accepts(Fitting *fitting)
{
    return value_is_true(eval_attribute(fitting->eval, NAME_Requirements, &fitting->parent.record,
                                        &fitting->request.record));
}

// Requests are rounded up, unless that is what makes them too large.
static bool round_request(Fitting *fitting, const StartdPolicy *startd)
{
    static const size_t order[] = {RESOURCE_CPUS, RESOURCE_DISK, RESOURCE_MEMORY};
    const SlotPolicy *policy = policy_of_slot(fitting->parent.pool->policy, fitting->parent.slot);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const Expr *rule = policy->modify_request[order[i]];
        double amount;
        if (rule && value_to_number(eval_expr(fitting->eval, rule, &fitting->request.record,
                                              &fitting->parent.record),
                                    &amount))
            overlay_set(&fitting->request,
                        fitting->hardware->resources[order[i]].names[FORM_REQUEST],
                        value_of_amount(trunc(amount)));
    }
    if (parent_accepts(fitting))
        return true;
    fitting->request.count = 0;
    return !startd->must_modify_request && parent_accepts(fitting);
}

static bool requested_amounts(Fitting *fitting, Amounts *amounts)
{
    for (size_t i = 0; i < fitting->hardware->resource_count; i++) {
        Value asked =
            eval_attribute(fitting->eval, fitting->hardware->resources[i].names[FORM_REQUEST],
                           &fitting->request.record, &fitting->parent.record);
        bool optional = i == RESOURCE_CPUS || i >= FIRST_CUSTOM_RESOURCE;
        amounts->of[i] = i == RESOURCE_CPUS;
        if (!value_to_number(asked, &amounts->of[i]) && !optional)
            return false;
        if (i < FIRST_CUSTOM_RESOURCE)
            amounts->of[i] = trunc(amounts->of[i]);
    }
    return amounts->of[RESOURCE_CPUS] > 0;
}

// RequireGPUs, as the job's own Requirements apply it to a list of one device.
static bool device_suits(Fitting *fitting, const Resource *resource, size_t device)
{
    Arena *scratch = &fitting->eval->scratch;
    const Record *job = &fitting->request.record;
    Value required;
    // Under a consumption policy the startd hands out devices without looking.
    if (has_consumption_policy(&fitting->parent) ||
        !job->find(job, resource->names[FORM_REQUIRE], scratch, &required) ||
        !ad_find(fitting->parent.slot->ad, fitting->hardware->devices.at[device].properties))
        return true;
    DeviceSet alone = {0};
    bitset_add(alone.bits, device);
    Overlay slot = overlay_on(&fitting->parent.record);
    overlay_set(&slot, resource->names[FORM_AVAILABLE],
                device_list(fitting->parent.pool, fitting->hardware, resource, &alone));
    const Expr *test = expr_parse(store_lasting(),
                                  arena_format(scratch, "countMatches(MY.%s, TARGET.%s)",
                                               name_text(resource->names[FORM_REQUIRE]),
                                               name_text(resource->names[FORM_AVAILABLE])),
                                  NULL);
    return test && value_is_true(eval_expr(fitting->eval, test, job, &slot.record));
}

// Backfill slots take devices from the far end, where primary slots come last.
static bool choose_devices(Fitting *fitting, const Resource *resource, double wanted,
                           DeviceSet *chosen)
{
    const Slot *parent = fitting->parent.slot;
    DeviceSet offered;
    slot_offered(fitting->parent.pool, parent, &offered);
    size_t missing = (size_t)whole_number(wanted);
    for (size_t n = 0; missing && n < resource->device_count; n++) {
        size_t i = resource->first_device + (parent->backfill ? resource->device_count - 1 - n : n);
        if (bitset_has(offered.bits, i) && device_suits(fitting, resource, i)) {
            bitset_add(chosen->bits, i);
            missing--;
        }
    }
    return !missing || !resource->device_count;
}

static const char *size_slot(Fitting *fitting, const StartdPolicy *startd, Slot *slot)
{
    if (!round_request(fitting, startd))
        return "the slot no longer accepts the job";
    if (has_consumption_policy(&fitting->parent))
        slot->amounts = consumption_of(fitting->eval, fitting->hardware, &fitting->parent.record,
                                       &fitting->request.record);
    else if (!requested_amounts(fitting, &slot->amounts))
        return "the job's requests are not numbers";
    slot->amounts.of[RESOURCE_CPUS] = fmax(slot->amounts.of[RESOURCE_CPUS], 1);
    slot->amounts.of[RESOURCE_MEMORY] = fmax(trunc(slot->amounts.of[RESOURCE_MEMORY]), 1);
    for (size_t i = FIRST_CUSTOM_RESOURCE; i < fitting->hardware->resource_count; i++)
        if (!choose_devices(fitting, &fitting->hardware->resources[i], slot->amounts.of[i],
                            &slot->devices))
            return "too few devices suit the job";
    return NULL;
}

static void move_resources(Slot *parent, const Slot *child, double sign)
{
    for (size_t i = 0; i < MAX_RESOURCES; i++)
        parent->amounts.of[i] += sign * child->amounts.of[i];
    (sign > 0 ? device_set_add : device_set_remove)(&parent->devices, &child->devices);
}

// The new slot has its say too, and START may well read its Cpus or Memory.
static bool child_accepts(Fitting *fitting, Id child)
{
    Eval *eval = fitting->eval;
    SlotRecord slot = slot_record_internal(fitting->parent.pool, child, eval);
    const Record *job = &fitting->request.record;
    if (!has_consumption_policy(&slot))
        return value_is_true(eval_attribute(eval, NAME_Requirements, &slot.record, job));
    Overlay request =
        consumption_request(fitting->hardware, job, &slot.slot->amounts, &eval->scratch);
    return value_is_true(eval_attribute(eval, NAME_Requirements, &slot.record, &request.record));
}

Id dynamic_slot_create(Engine *engine, Id parent_id, Id job_id, uint16_t number, const char **why)
{
    Pool *pool = engine->pool;
    const StartdPolicy *startd = engine_startd(engine, parent_id);
    const Slot *parent = engine_slot(engine, parent_id);
    Eval *eval = engine_eval(engine, &startd->daemon);
    JobRecord job = job_record(pool, job_id);
    Fitting fitting = {eval, pool->machines.at[parent->machine].hardware,
                       slot_record_internal(pool, parent_id, eval), overlay_on(&job.record)};
    Slot slot = slot_child_of(pool, parent_id, number);
    *why = size_slot(&fitting, startd, &slot);
    if (*why)
        return NO_ID;
    Id id = pool_add_slot(pool, &slot);
    move_resources(engine_slot(engine, parent_id), &slot, -1);
    if (child_accepts(&fitting, id))
        return id;
    dynamic_slot_remove(engine, id);
    *why = "START is not true on the dynamic slot made for it";
    return NO_ID;
}

uint16_t dynamic_slot_next_number(const Engine *engine, Id parent)
{
    uint16_t number = 1;
    for (Id id = engine_slot(engine, parent)->next; id != NO_ID;
         id = engine_slot(engine, id)->next) {
        const Slot *slot = engine_slot(engine, id);
        if (slot->parent != parent || slot->child_number > number)
            break;
        number = slot->child_number + 1;
    }
    return number;
}

void dynamic_slot_remove(Engine *engine, Id id)
{
    const Slot *slot = engine_slot(engine, id);
    move_resources(engine_slot(engine, slot->parent), slot, 1);
    pool_remove_slot(engine->pool, id);
}
