// What a machine has to divide among its slots, as its startd's config describes it.
#pragma once

#include "core/classad/ad.h"
#include "core/config/user_map.h"

typedef struct {
    const char *id;
    Properties properties;
    bool is_described; // the inventory has an ad for it
} Device;

enum { STOCK_CPUS, STOCK_MEMORY, STOCK_DISK, STOCK_SWAP, FIRST_CUSTOM_STOCK };

// All of one resource.
typedef struct {
    const char *name;
    double amount;
    Vec(Device) devices; // none if the resource is only counted
    Strings offline;     // devices that are not among those
} Stock;

// A zeroed one is empty. Expressions are in store_lasting().
typedef struct {
    Vec(Stock) stocks; // the standard ones, then the custom ones by name
    Properties extras; // what inventory programs print besides devices
    Arena arena;
} Inventory;

// Appends the names of the custom resources, sorted. They live in `arena`.
void custom_resource_names(const Config *config, Arena *arena, Strings *names);
// `files`, which may be NULL, gives the output of inventory programs. Free it after a failure too.
bool inventory_read(Inventory *inventory, const Config *config, const FileSupplier *files,
                    Error *error);
void inventory_free(Inventory *inventory);
// NULL if there is none of that name, in any letter case.
const Property *property_find(const Properties *properties, const char *name);
// The device's properties and its Id, as the text of a nested ad.
const char *device_ad_text(const Device *device, Arena *arena);
