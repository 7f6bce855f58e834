// What a machine has to give out: its kinds of resource, and its named devices.
#pragma once

#include "core/classad/eval.h"

enum { RESOURCE_CPUS, RESOURCE_MEMORY, RESOURCE_DISK, FIRST_CUSTOM_RESOURCE };
enum { MAX_RESOURCES = 12, MAX_DEVICES = 256, DEVICE_WORDS = MAX_DEVICES / 64 };

// Indexed as a machine's resources are. Memory is in MiB and disk in KiB.
typedef struct {
    double of[MAX_RESOURCES];
} Amounts;

// Indexed as a machine's devices are.
typedef struct {
    uint64_t bits[DEVICE_WORDS];
} DeviceSet;

// The attributes that are named after a resource, as for GPUs.
typedef enum {
    FORM_PLAIN,       // GPUs
    FORM_TOTAL_SLOT,  // TotalSlotGPUs
    FORM_ASSIGNED,    // AssignedGPUs
    FORM_AVAILABLE,   // AvailableGPUs
    FORM_REQUEST,     // RequestGPUs
    FORM_REQUIRE,     // RequireGPUs
    FORM_PROVISIONED, // GPUsProvisioned
    FORM_CONSUMPTION, // ConsumptionGPUs
    FORM_UNCONSUMED,  // _cp_orig_RequestGPUs: set while a consumption policy replaces the request
    FORM_COUNT,
} ResourceForm;

typedef struct {
    Name names[FORM_COUNT];
    size_t first_device, device_count; // no devices if the resource is only counted
} Resource;

typedef struct {
    const char *id;
    Name properties; // the slot attribute that describes it: GPUs_GPU_1a2b
} Device;

// Immutable, shared by machines that are alike, and kept for the life of the process.
typedef struct {
    Resource resources[MAX_RESOURCES];
    size_t resource_count;
    Vec(Device) devices;
    const Expr *within_limits; // the usual WithinResourceLimits, which a draining slot leaves out
    bool truncated;            // it has more resources or devices than the limits above
    Map roles;
    NameFilter with_roles;
} Hardware;

// From the ads of a machine's static and partitionable slots, of which there is at least one.
const Hardware *hardware_of(Eval *eval, const Ads *slots);
// Whether the name is a form of one of the machine's resources, and if so which.
bool hardware_role(const Hardware *hardware, Name name, size_t *resource, ResourceForm *form);
// The devices that a slot's ad lists as assigned, less those in `taken`.
DeviceSet hardware_assigned(const Hardware *hardware, Eval *eval, const Ad *slot,
                            const DeviceSet *taken);
size_t device_set_count(const DeviceSet *set, const Resource *resource);
void device_set_add(DeviceSet *set, const DeviceSet *more);
void device_set_remove(DeviceSet *set, const DeviceSet *fewer);
