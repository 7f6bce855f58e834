#include "core/submit/intake.h"

#include "core/submit/policy.h"

#define TRANSFORM_FAILURE "Failed to apply a required job transform"

static void set_owner(JobAd *ad, const char *owner)
{
    const char *domain = ad->run->domain;
    job_ad_set(ad, NAME_Owner, value_string(owner));
    job_ad_set(ad, NAME_User,
               value_string(domain ? submit_format(ad->run, "%s@%s", owner, domain) : owner));
}

static bool change_owner(JobAd *ad, Value value, Error *error)
{
    SubmitRun *run = ad->run;
    const char *owner = value.type == VALUE_UNDEFINED ? run->owner : submit_value_text(run, value);
    if (strcmp(owner, run->owner) == 0)
        return true;
    if (!run->policy->trusts_everyone || value.type != VALUE_STRING)
        return fail(error, "Setting owner to %s when active owner is %s is not permitted", owner,
                    run->owner);
    set_owner(ad, owner);
    return true;
}

// Sets an attribute as the job queue does, whether it comes from the user or from a transform.
static bool accept_attribute(JobAd *ad, Attribute attribute, Error *error)
{
    SubmitRun *run = ad->run;
    if (!is_attribute_name(name_text(attribute.name)))
        return fail(error, "`%s` cannot be an attribute's name", name_text(attribute.name));
    if (attribute.name == NAME_Owner)
        return change_owner(ad, attribute.value, error);
    if (attribute.name == NAME_ClusterId && value_number_or(attribute.value, -1) != run->cluster)
        return fail(error, "a job's ClusterId cannot be changed");
    if (attribute.name == NAME_User || map_find(&run->policy->secure, attribute.name))
        submit_warn(run, "Only the schedd can set %s.", name_text(attribute.name));
    else
        rounding_set(ad, attribute.name, attribute.value);
    return true;
}

static bool accept_all(JobAd *ad, const Attribute *attributes, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!accept_attribute(ad, attributes[i], error))
            return false;
    return true;
}

static const Ad *accept_cluster(SubmitRun *run, const Cluster *cluster, Error *error)
{
    JobAd ad = job_ad_begin(run, NULL);
    set_owner(&ad, run->owner);
    job_ad_set(&ad, NAME_TotalSubmitProcs, value_integer((int64_t)cluster->procs.count));
    Attributes attributes = {0};
    ad_attributes(cluster->ad, &attributes);
    bool accepted = accept_all(&ad, attributes.at, attributes.count, error);
    vec_free(&attributes);
    const Ad *finished = job_ad_finish(&ad);
    return accepted ? finished : NULL;
}

// The transforms work on a copy. What they touch is then set in the queue, and what they delete
// is set to undefined there.
static bool transform_job(JobAd *queued, JobAd *copy, Error *error)
{
    MacroTable macros = {0};
    bool ok = true;
    vec_each(transform, &copy->run->policy->transforms)
        ok = ok && transform_apply(transform, copy, &macros, error);
    macro_table_free(&macros);
    vec_each(name, &copy->touched) {
        const Value *value = ad_draft_find(&copy->draft, *name);
        ok = ok && accept_attribute(queued, (Attribute){*name, value ? *value : value_undefined()},
                                    error);
    }
    if (!ok)
        error_prefix(error, TRANSFORM_FAILURE);
    return ok;
}

static bool review(JobAd *queued, Error *error)
{
    JobAd copy = job_ad_fork(queued);
    bool ok = transform_job(queued, &copy, error);
    vec_each(requirement, &queued->run->policy->requirements)
        ok = ok && submit_requirement_check(requirement, &copy, error);
    job_ad_discard(&copy);
    return ok;
}

// `made` has the cluster's ads so far, by the hash of their changes.
static const Ad *commit_proc(SubmitRun *run, const Ad *cluster, const Proc *proc, Map *made,
                             Error *error)
{
    JobAd ad = job_ad_begin(run, cluster);
    if (!accept_all(&ad, proc->changes, proc->count, error) || !review(&ad, error) ||
        !submit_check_size(run, error)) {
        job_ad_discard(&ad);
        return NULL;
    }
    Attributes changes = {0};
    MapEntry *entry = map_insert(made, job_ad_changes(&ad, &changes), NULL);
    vec_free(&changes);
    if (entry->pointer)
        job_ad_discard(&ad);
    else
        entry->pointer = (void *)job_ad_finish(&ad);
    return entry->pointer;
}

bool intake_commit(SubmitRun *run, const Cluster *cluster, int cluster_id, Ads *jobs, Error *error)
{
    submit_begin_proc(run, cluster_id, 0);
    const Ad *common = accept_cluster(run, cluster, error), *ad = common;
    const Proc *const *procs = cluster->procs.at;
    Map made = {0};
    for (size_t i = 0; ad && i < cluster->procs.count; i++) {
        if (i == 0 || procs[i] != procs[i - 1] || run->varies) {
            submit_begin_proc(run, cluster_id, (int)i);
            ad = commit_proc(run, common, procs[i], &made, error);
        }
        vec_push(jobs, ad);
    }
    map_free(&made);
    run->refused = !ad;
    return ad;
}
