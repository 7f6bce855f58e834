#include "core/submit/job_ad.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "core/base/hash.h"

// What a real job may have, from files, credentials and keywords that are passed over.
static const char *const UNKNOWABLE[] = {
    "AuthToken*", "CondorPlatform",  "CondorVersion", "Err",     "In",
    "Iwd",        "JobNotification", "JobSubmit*",    "KillSig", "OAuthServicesNeeded",
    "OnExitHold", "OnExitRemove",    "Out",           "UserLog", "x509UserProxy*",
};

static void warn_if_unknowable(SubmitRun *run, Name name)
{
    const char *text = name_text(name);
    for (size_t i = 0; i < COUNT_OF(UNKNOWABLE); i++)
        if (tolower((unsigned char)*text) == tolower((unsigned char)*UNKNOWABLE[i]) &&
            fnmatch(UNKNOWABLE[i], text, FNM_CASEFOLD) == 0)
            submit_warn(run, "The job's %s was taken as undefined; a real job may have one.", text);
}

bool job_ad_find(const JobAd *ad, Name name, Value *value)
{
    SubmitRun *run = ad->run;
    if (name == NAME_ProcId || name == NAME_GlobalJobId) {
        run->varies = true;
        *value = name == NAME_ProcId
                     ? value_integer(run->proc)
                     : value_string(submit_format(run, "%s#%d.%d#%" PRId64, run->submission->schedd,
                                                  run->cluster, run->proc, run->submission->now));
        return true;
    }
    const Value *found = ad_draft_find(&ad->draft, name);
    if (found)
        *value = *found;
    else
        warn_if_unknowable(run, name);
    return found;
}

static bool find_for_eval(const Record *record, Name name, Arena *scratch, Value *value)
{
    (void)scratch;
    return job_ad_find((const JobAd *)record, name, value);
}

JobAd job_ad_begin(SubmitRun *run, const Ad *parent)
{
    return (JobAd){
        .record = {find_for_eval}, .run = run, .draft = {.store = run->store, .parent = parent}};
}

JobAd job_ad_fork(const JobAd *ad)
{
    JobAd fork = job_ad_begin(ad->run, ad->draft.parent);
    vec_each(name, &ad->touched)
        ad_draft_set(&fork.draft, *name, *ad_draft_find(&ad->draft, *name));
    return fork;
}

bool job_ad_has(const JobAd *ad, Name name)
{
    return ad_draft_find(&ad->draft, name);
}

Value job_ad_evaluate(const JobAd *ad, Value value)
{
    return submit_evaluate(ad->run, value, &ad->record, NULL);
}

void job_ad_set(JobAd *ad, Name name, Value value)
{
    if (name == NAME_ProcId || name == NAME_GlobalJobId)
        return;
    ad_draft_set(&ad->draft, name,
                 value.type == VALUE_EXPR ? value : submit_reparse(ad->run, value));
    ids_add_once(&ad->touched, name);
}

void job_ad_set_result(JobAd *ad, Name name, Value source, Value result)
{
    bool is_compound = result.type == VALUE_LIST || result.type == VALUE_CLASSAD;
    bool is_written_out = is_compound && strchr("{[", *submit_value_text(ad->run, source));
    job_ad_set(ad, name, is_written_out ? submit_reparse(ad->run, source) : result);
}

bool job_ad_copy(JobAd *ad, Name from, Name to)
{
    Value value;
    bool found = job_ad_find(ad, from, &value);
    if (found)
        job_ad_set(ad, to, value);
    return found;
}

void job_ad_delete(JobAd *ad, Name name)
{
    if (!job_ad_has(ad, name))
        return;
    ad_draft_delete(&ad->draft, name);
    ids_add_once(&ad->touched, name);
}

Strings job_ad_names(const JobAd *ad)
{
    Attributes inherited = {0};
    ad_attributes(ad->draft.parent, &inherited);
    Ids candidates = {0};
    vec_each(attribute, &inherited)
        vec_push(&candidates, attribute->name);
    vec_each(attribute, &ad->draft.changes)
        ids_add_once(&candidates, attribute->name);
    Strings names = {0};
    vec_each(name, &candidates)
        if (job_ad_has(ad, *name))
            vec_push(&names, name_text(*name));
    vec_sort(&names, string_order);
    vec_free(&candidates);
    vec_free(&inherited);
    return names;
}

uint64_t job_ad_changes(const JobAd *ad, Attributes *changes)
{
    uint64_t sum = 0;
    vec_each(name, &ad->touched) {
        const Value *value = ad_draft_find(&ad->draft, *name);
        const Value *inherited = ad_find(ad->draft.parent, *name);
        uint64_t hash = value_hash(*value);
        if (inherited && value_hash(*inherited) == hash)
            continue;
        vec_push(changes, (Attribute){*name, *value});
        sum += hash_mix(hash, *name);
    }
    return sum;
}

const Ad *job_ad_finish(JobAd *ad)
{
    vec_free(&ad->touched);
    return ad_draft_finish(&ad->draft);
}

void job_ad_discard(JobAd *ad)
{
    vec_free(&ad->touched);
    ad_draft_discard(&ad->draft);
}
