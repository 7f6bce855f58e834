// The daemons of a pool, as the targets of edits.
#pragma once

#include "core/pool/policy.h"

// The negotiator, a schedd or a machine's startd.
typedef struct {
    Daemon daemon;
    Id id;
} Host;

size_t host_count(const Pool *pool);
Host host_at(const Pool *pool, size_t index);
const char *host_name(const Pool *pool, Host host);
const DaemonPolicy *host_policy(const Policy *policy, Host host);
// The config that edits build on, retained.
const Config *host_config(const Pool *pool, Host host);
bool host_is_target(const Pool *pool, Host host, const char *target);
