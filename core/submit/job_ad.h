// A job's ad while it is being made. It stores no ProcId, but gives the run's to whoever asks and
// notes that they did: that is how procs that do not differ come to share one ad.
#pragma once

#include "core/submit/run.h"

typedef struct {
    Record record;
    SubmitRun *run;
    AdDraft draft;
    Ids touched; // the names that have been set or deleted
} JobAd;

// `parent` may be NULL.
JobAd job_ad_begin(SubmitRun *run, const Ad *parent);
// A copy with nothing touched. Nothing may have been deleted from `ad`.
JobAd job_ad_fork(const JobAd *ad);
// The attribute, unevaluated; false if there is none.
bool job_ad_find(const JobAd *ad, Name name, Value *value);
bool job_ad_has(const JobAd *ad, Name name);
Value job_ad_evaluate(const JobAd *ad, Value value);
// Takes any value. An expression must be the run's store's.
void job_ad_set(JobAd *ad, Name name, Value value);
// Sets what `source` evaluated to. A list or an ad that is written out keeps its members' source.
void job_ad_set_result(JobAd *ad, Name name, Value source, Value result);
// False if there is nothing to copy.
bool job_ad_copy(JobAd *ad, Name from, Name to);
void job_ad_delete(JobAd *ad, Name name);
// Sorted. The ad must have a parent.
Strings job_ad_names(const JobAd *ad);
// Appends what has been set to other than the parent's value. Returns a hash of that.
uint64_t job_ad_changes(const JobAd *ad, Attributes *changes);
// Either of these ends it.
const Ad *job_ad_finish(JobAd *ad);
void job_ad_discard(JobAd *ad);
