// What a SubmitPolicy holds.
#pragma once

#include "core/submit/rounding.h"
#include "core/submit/submit_requirement.h"
#include "core/submit/transform.h"

typedef enum {
    KEYWORD_EXPRESSION,
    KEYWORD_STRING,
    KEYWORD_UNQUOTED, // a string that may be written in double quotes
    KEYWORD_LIST,
    KEYWORD_BOOLEAN,
    KEYWORD_INTEGER,
    KEYWORD_COUNT,
    KEYWORD_FORBIDDEN,
    KEYWORD_NOT_MODELLED,
} KeywordKind;

typedef struct {
    const char *name, *attribute;
    KeywordKind kind;
} Keyword;

struct SubmitPolicy {
    const Config *config;
    const UserMaps *maps;
    Store *store;
    Arena arena;
    Strings warnings; // for every submission

    const char *domain;
    bool trusts_everyone; // to submit in another's name
    double max_jobs, max_owner_jobs, max_submission_jobs;
    Map secure;            // the names of the attributes that only the schedd may set
    Vec(Keyword) keywords; // the site's own
    Map roundings;         // from an attribute's name
    Vec(Transform) transforms;
    Vec(SubmitRequirement) requirements;
    const Ad *schedd_attributes;
};

// The knob as condor_submit reads it: SUBMIT.NAME, else NAME. NULL if it is not set.
const Macro *submit_policy_tool_knob(const SubmitPolicy *policy, const char *name);
// The knob that forbids queuing so many jobs, or NULL.
const char *submit_policy_limit_exceeded(const SubmitPolicy *policy, const Submission *submission,
                                         size_t count);
// A knob of the schedd's, expanded; NULL if it comes to nothing.
const char *submit_policy_value(SubmitPolicy *policy, const char *name);
// Puts the knob's name before the error's cause, and its place on the error. Returns false.
bool submit_policy_blame(const SubmitPolicy *policy, const char *name, Error *error);
