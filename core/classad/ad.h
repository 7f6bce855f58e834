// Ads: immutable maps from names to literals or VALUE_EXPRs, owned by a Store.
// An ad holds only how it differs from a parent, so look-alikes cost little.
#pragma once

#include "core/base/bitset.h"
#include "core/base/map.h"
#include "core/classad/expr.h"

typedef struct Ad Ad;
typedef Vec(const Ad *) Ads;

typedef struct {
    Name name;
    Value value;
} Attribute;

typedef Vec(Attribute) Attributes;

enum { NAME_FILTER_BITS = 1024 };

// A set of names, which may also seem to hold a few others.
typedef struct {
    uint64_t bits[NAME_FILTER_BITS / 64];
} NameFilter;

static inline void name_filter_add(NameFilter *filter, Name name)
{
    bitset_add(filter->bits, name % NAME_FILTER_BITS);
}

static inline bool name_filter_may_have(const NameFilter *filter, Name name)
{
    return bitset_has(filter->bits, name % NAME_FILTER_BITS);
}

// For vec_sort on Attributes: by the number of the name, and by its spelling.
int attribute_order(const void *a, const void *b);
int attribute_spelling_order(const void *a, const void *b);

// The attribute, unevaluated; NULL if the ad (which may be NULL) lacks it.
const Value *ad_find(const Ad *ad, Name name);
// A quick test that two ads have the same values for the names. It may say no although they have.
bool ads_surely_agree(const Ad *a, const Ad *b, const Ids *names);
// Adds the attributes that one has and the other lacks, or has another value of.
void ads_add_differences(const Ad *a, const Ad *b, NameFilter *names);
// Appends every attribute once, sorted by name as HTCondor's tools print them.
void ad_attributes(const Ad *ad, Attributes *attributes);
void ad_unsorted_attributes(const Ad *ad, Attributes *attributes);
// Appends the attributes that are VALUE_EXPRs, other than lists and ads of plain literals, that no
// ad visited with the same `seen` had. Shared parts are skipped, so a whole pool costs little.
void ad_new_expressions(const Ad *ad, Map *seen, Attributes *attributes);

// An ad in the making: changes on top of `parent`, which may be NULL and must outlive the result.
typedef struct {
    Store *store;
    const Ad *parent;
    Attributes changes;
} AdDraft;

// Copies a string into the store. The value must be a scalar, or a VALUE_EXPR that outlives the ad.
void ad_draft_set(AdDraft *draft, Name name, Value value);
bool ad_draft_parse(AdDraft *draft, Name name, const char *expression, Error *error);
void ad_draft_delete(AdDraft *draft, Name name);
// As ad_find; valid until the draft next changes.
const Value *ad_draft_find(const AdDraft *draft, Name name);
// Either of these ends the draft.
const Ad *ad_draft_finish(AdDraft *draft);
void ad_draft_discard(AdDraft *draft);
