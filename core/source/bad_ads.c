#include "core/source/bad_ads.h"

#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/pool/load.h"

enum { MOST_NAMED = 5, LONGEST_CAUSE = 200 };

static bool is_job_number(int64_t number)
{
    return number >= 0 && number <= INT32_MAX;
}

// "slot1@node1.example.org" or "ap.example.org#2.4", in the scratch arena; NULL if it has none.
static const char *name_of_ad(Eval *eval, AdKind kind, const Ad *ad)
{
    if (kind != ADS_JOBS)
        return field_string(eval, ad, NAME_Name);
    int64_t cluster = field_integer(eval, ad, NAME_ClusterId, -1),
            proc = field_integer(eval, ad, NAME_ProcId, -1);
    const char *global = field_string(eval, ad, NAME_GlobalJobId);
    if (!is_job_number(cluster) || !is_job_number(proc))
        return NULL;
    return arena_format(&eval->scratch, "%.*s%s%d.%d", global ? (int)strcspn(global, "#") : 0,
                        global ? global : "", global ? "#" : "", (int)cluster, (int)proc);
}

static const char *fault_of(Eval *eval, AdKind kind, const Ad *ad, Map *seen)
{
    const char *name = name_of_ad(eval, kind, ad);
    if (!name)
        return kind == ADS_JOBS ? "it has no ClusterId and ProcId" : "it has no Name";
    if (kind == ADS_JOBS && !field_string(eval, ad, NAME_User) &&
        !field_string(eval, ad, NAME_Owner))
        return "it has neither User nor Owner";
    if (kind == ADS_SLOTS && !slot_type_is_known(field_string(eval, ad, NAME_MyType)))
        return "its MyType is not a slot's";
    bool added;
    map_insert(seen, hash_string(name), &added);
    return added ? NULL : "an earlier ad has the same name";
}

void bad_ads_sift(AdKind kind, Ads *ads, BadAds *bad)
{
    if (kind != ADS_SLOTS && kind != ADS_JOBS)
        return;
    Eval eval = {0};
    Map seen = {0};
    size_t kept = 0;
    vec_each(ad, ads) {
        const char *fault = fault_of(&eval, kind, *ad, &seen);
        if (fault)
            vec_push(bad, (BadAd){*ad, fault});
        else
            ads->at[kept++] = *ad;
        arena_clear(&eval.scratch);
    }
    ads->count = kept;
    map_free(&seen);
    eval_free(&eval);
}

bool bad_ads_check_answer(AdKind kind, const Ads *ads, const BadAds *bad, Error *error)
{
    Eval eval = {0};
    bool has_ads = ads->count || !bad->count;
    vec_each(each, bad)
        has_ads = has_ads || name_of_ad(&eval, kind, each->ad);
    eval_free(&eval);
    return has_ads || fail(error, "%s", bad->at[0].cause);
}

const char *bad_ads_describe(AdKind kind, const BadAds *bad, Arena *arena)
{
    static const char *const nouns[AD_KIND_COUNT] = {"bad slot ad",       "bad job ad",
                                                     "bad accounting ad", "bad negotiator ad",
                                                     "bad submitter ad",  "bad schedd ad"};
    if (!bad->count)
        return NULL;
    Eval eval = {0};
    Text text = {0};
    text_format(&text, "Skipped %s:", format_count(arena, bad->count, nouns[kind]));
    for (size_t i = 0; i < bad->count && i < MOST_NAMED; i++) {
        const char *name = name_of_ad(&eval, kind, bad->at[i].ad);
        if (!name)
            name = field_string(&eval, bad->at[i].ad,
                                kind == ADS_JOBS ? NAME_GlobalJobId : NAME_Machine);
        text_format(&text, "%s %s (%.*s)", i ? "," : "", name ? name : "one with no name",
                    LONGEST_CAUSE, bad->at[i].cause);
    }
    if (bad->count > MOST_NAMED)
        text_format(&text, ", and %zu more", bad->count - MOST_NAMED);
    text_add_char(&text, '.');
    eval_free(&eval);
    return text_finish(&text, arena);
}
