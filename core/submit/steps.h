// The steps that make a job's ad. maker.c has their order.
#pragma once

#include "core/submit/maker.h"

// attributes.c: what no keyword names, and what the file or the site sets by attribute name.
void make_starting_attributes(Maker *maker);
void make_implied_attributes(Maker *maker);
void make_forced_attributes(Maker *maker);

// universe.c
void make_universe(Maker *maker);
void make_executable(Maker *maker);
void make_machine_count(Maker *maker);
bool maker_runs_on_startd(const Maker *maker);
// The machine attribute that a container image calls for, less "Has": "SIF".
const char *image_support(const char *image);

// arguments.c
void make_arguments(Maker *maker);
void make_environment(Maker *maker);

// keywords.c
void make_plain_keywords(Maker *maker);
void make_site_keywords(Maker *maker);

// scheduling.c: when and in whose name a job runs.
void make_status(Maker *maker);
void make_rank(Maker *maker);
void make_concurrency_limits(Maker *maker);
void make_accounting_group(Maker *maker);
void make_deferral(Maker *maker);
bool maker_is_deferred(const Maker *maker);

// requests.c
void make_requests(Maker *maker);
void make_sizes(Maker *maker);
void make_gpu_requirements(Maker *maker);
// Whether what follows "Request" in a name makes it a request for a resource.
bool is_resource_tag(const char *tag);

typedef struct {
    int64_t major, minor;
    bool has_minor;
} Version;

// "12" or "11.2".
bool read_version(const char *text, Version *version);

// transfer.c
void make_transfer(Maker *maker);
// The URL schemes that the machine must handle, sorted.
Strings transfer_methods(Maker *maker);

// requirements.c
void make_requirements(Maker *maker);
