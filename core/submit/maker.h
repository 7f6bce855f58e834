// Makes one proc's ad from the submit file's keywords, as condor_submit does.
// The first failure sticks, and later steps then do no harm, so no step need check for one.
#pragma once

#include "core/config/expand.h"
#include "core/submit/job_ad.h"
#include "core/submit/macro_table.h"
#include "core/submit/universe.h"

// Settled by a cluster's first proc.
typedef struct {
    Universe universe;
    bool docker, container;
    bool foreign; // a grid job for something other than HTCondor
} JobKind;

typedef struct {
    JobAd ad; // on top of the cluster's first proc, whose attributes stand until set again
    SubmitRun *run;
    const MacroTable *keywords;
    MacroSource macros;
    JobKind *kind;
    Ids *requests; // every Request* attribute that the file has set so far, on any proc
    Error *error;
    bool failed;
} Maker;

// The expanded value of a keyword or a knob, and where it was set.
typedef struct {
    const char *name;
    const char *text; // NULL if it is not set or comes to nothing
    const char *file;
    int line;
} Setting;

// Runs every step.
bool maker_build(Maker *maker);

// `alias`, which may be NULL, is read if the file does not set `name`.
Setting maker_keyword(Maker *maker, const char *name, const char *alias);
// A knob, as condor_submit reads it.
Setting maker_knob(Maker *maker, const char *name);
// The same, where vanilla jobs have a knob of their own that comes first.
Setting maker_universe_knob(Maker *maker, const char *vanilla_name, const char *name);
Setting setting_or(Setting setting, Setting fallback);
bool setting_is(Setting setting, const char *word);
// The setting's place, with other text.
Setting setting_with(Setting setting, const char *text);
void maker_fail(Maker *maker, Setting place, const char *format, ...) PRINTF_LIKE(3, 4);

bool maker_boolean(Maker *maker, Setting setting, bool fallback);
int64_t maker_integer(Maker *maker, Setting setting);
// The text, less the double quotes around it.
const char *maker_unquoted(Maker *maker, const char *text);
// The trimmed items of a list, some of which may come to nothing and are left out.
Strings maker_split(Maker *maker, const char *text, const char *separators);
// Frees `items`.
const char *maker_join(Maker *maker, Strings *items, const char *separator);
// NULL, after a failure, if it is malformed.
const Expr *maker_parse(Maker *maker, Setting setting);

bool maker_has(const Maker *maker, const char *attribute);
// Evaluated; undefined if the job lacks it.
Value maker_value(const Maker *maker, const char *attribute);
// Whether the attribute is written as a number, in parentheses or not.
bool maker_literal_number(const Maker *maker, const char *attribute, double *number);
void maker_set(Maker *maker, const char *attribute, Value value);
void maker_set_default(Maker *maker, const char *attribute, Value value);
// These do nothing for a setting with no text.
void maker_set_expression(Maker *maker, const char *attribute, Setting setting);
void maker_set_string(Maker *maker, const char *attribute, Setting setting);
// As maker_set_expression, for an attribute whose name is the user's and may be no name at all.
void maker_force(Maker *maker, const char *attribute, Setting setting);
