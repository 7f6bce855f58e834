#include "core/plan/host.h"

#include <fnmatch.h>

#include "core/config/knob.h"

size_t host_count(const Pool *pool)
{
    return 1 + pool->schedds.count + pool->machines.count;
}

Host host_at(const Pool *pool, size_t index)
{
    if (index == 0)
        return (Host){DAEMON_NEGOTIATOR, 0};
    if (index <= pool->schedds.count)
        return (Host){DAEMON_SCHEDD, (Id)index - 1};
    return (Host){DAEMON_STARTD, (Id)(index - 1 - pool->schedds.count)};
}

const char *host_name(const Pool *pool, Host host)
{
    if (host.daemon == DAEMON_STARTD)
        return pool->machines.at[host.id].name;
    bool several = host.daemon == DAEMON_SCHEDD && pool->schedds.count > 1;
    return several ? pool->schedds.at[host.id].name : daemon_name(host.daemon);
}

const DaemonPolicy *host_policy(const Policy *policy, Host host)
{
    if (host.daemon == DAEMON_STARTD)
        return &policy->startds.at[host.id]->daemon;
    return host.daemon == DAEMON_SCHEDD ? &policy->schedds.at[host.id]->daemon
                                        : &policy->negotiator->daemon;
}

const Config *host_config(const Pool *pool, Host host)
{
    if (host.daemon == DAEMON_STARTD && !pool->policy->startds.at[host.id]->advertised_config)
        return startd_config_from_ads(pool, host.id);
    return config_retain(host_policy(pool->policy, host)->config);
}

// A host answers to its short name too.
static bool name_matches(const char *pattern, const char *name)
{
    size_t length = strlen(pattern);
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
           (strncasecmp(pattern, name, length) == 0 && name[length] == '.');
}

bool host_is_target(const Pool *pool, Host host, const char *target)
{
    if (strcasecmp(target, daemon_name(host.daemon)) == 0)
        return true;
    if (host.daemon == DAEMON_STARTD)
        return name_matches(target, pool->machines.at[host.id].name);
    // A glob is for machines: "*" is not meant to reach the schedds.
    return host.daemon == DAEMON_SCHEDD && !strpbrk(target, "*?[") &&
           name_matches(target, pool->schedds.at[host.id].name);
}
