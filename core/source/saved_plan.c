#include "core/source/saved_plan.h"

#include <ctype.h>
#include <time.h>

#include "core/classad/value_json.h"
#include "core/config/knob.h"
#include "core/source/edit_names.h"
#include "core/source/live.h"
#include "core/source/operation.h"
#include "core/source/stored.h"

#define FORMAT "eyrie plan"
enum { VERSION = 1 };

// FNV-1a. Digests are stored, so this one must never change.
#define DIGEST_START 0xcbf29ce484222325U

static uint64_t digest_add(uint64_t digest, const char *text, bool fold_case)
{
    const unsigned char *byte = (const unsigned char *)text;
    do
        digest = (digest ^ (fold_case ? (unsigned)tolower(*byte) : *byte)) * 0x100000001b3U;
    while (*byte++);
    return digest;
}

// The master marks each daemon's environment with its process id and its time of birth.
static bool is_birthmark(const Macro *macro)
{
    return macro->file && *macro->file == '<' && string_has_prefix_nocase(macro->name, "ANCESTOR_");
}

// The order of the macros does not count.
static uint64_t digest_config(const Config *config, bool with_birthmarks)
{
    Macros macros = {0};
    uint64_t sum = 0;
    config_macros(config, &macros);
    vec_each(macro, &macros)
        if (with_birthmarks || !is_birthmark(*macro))
            sum += digest_add(digest_add(DIGEST_START, (*macro)->name, true), (*macro)->raw, false);
    vec_free(&macros);
    return sum;
}

static void set_digest(json_t *policy, const char *kind, const char *name, uint64_t digest)
{
    char *key = mem_format("%s%s%s", kind, *name ? " " : "", name);
    json_object_set_new(policy, key, json_sprintf("%016llx", (unsigned long long)digest));
    free(key);
}

static json_t *digest_policy(const Session *session, bool with_birthmarks)
{
    const Pool *pool = session->pool;
    json_t *policy = json_object();
    for (size_t i = 0; i < host_count(pool); i++) {
        Host host = host_at(pool, i);
        const DaemonPolicy *daemon = host_policy(pool->policy, host);
        if (!daemon->guessed)
            set_digest(policy, daemon_name(host.daemon),
                       i ? daemon_of_host(session, host).name : "",
                       digest_config(daemon->config, with_birthmarks));
    }
    vec_each(file, &pool->policy->files)
        set_digest(policy, "map", file->name, digest_add(DIGEST_START, file->text, false));
    return policy;
}

size_t plan_evictions(const Plan *plan)
{
    return plan->caused.count + plan->caused_pending;
}

Approval approval_of(const Session *session, const Plan *plan)
{
    return (Approval){digest_policy(session, false), plan_evictions(plan)};
}

// Machines come and go, but without a schedd's jobs a plan would understate the evictions.
static bool policy_holds(json_t *approved, const json_t *present, Error *error)
{
    const char *key;
    const json_t *digest;
    if (json_object_get(present, "negotiator") && !json_object_get(approved, "negotiator"))
        return fail(error, "the plan was made without the negotiator's config; plan again");
    json_object_foreach(approved, key, digest) {
        const json_t *found = json_object_get(present, key);
        if (found && !json_equal(found, digest))
            return fail(error, "the policy of the %s has changed since the plan; plan again", key);
        if (!found && (strcmp(key, "negotiator") == 0 || string_has_prefix_nocase(key, "schedd")))
            return fail(error, "the %s, which the plan read, does not answer now", key);
    }
    return true;
}

bool approval_holds(const Approval *approval, const Session *session, const Plan *plan,
                    Error *error)
{
    // A saved plan may have its digests either way.
    json_t *present = digest_policy(session, false), *marked = digest_policy(session, true);
    bool ok = policy_holds(approval->policy, marked, NULL) ||
              policy_holds(approval->policy, present, error);
    json_decref(present);
    json_decref(marked);
    return ok && (plan_evictions(plan) <= approval->evictions ||
                  fail(error, "the evictions have grown from %zu to %zu since the plan; plan again",
                       approval->evictions, plan_evictions(plan)));
}

void approval_free(Approval *approval)
{
    json_decref(approval->policy);
    approval->policy = NULL;
}

static json_t *edit_json(const Edit *edit)
{
    json_t *json = json_pack("{ss}", "kind", edit_kind_names[edit->kind]);
    stored_set_text(json, "target", edit->target);
    stored_set_text(json, "name", edit->name);
    stored_set_text(json, "text", edit->text);
    if (edit->kind == EDIT_DRAIN)
        stored_set_text(json, "drain", drain_names[edit->drain]);
    else if (edit->kind >= EDIT_FACTOR)
        json_object_set_new(json, "number", json_real(edit->number));
    return json;
}

static bool edit_from_json(const json_t *json, Edits *edits, Error *error)
{
    Arena *arena = &edits->strings;
    int kind = stored_choice(json, "kind", edit_kind_names, EDIT_SUBMIT); // never imagined jobs
    int drain = stored_choice(json, "drain", drain_names, COUNT_OF(drain_names));
    const json_t *number = json_object_get(json, "number");
    Edit edit = {kind < 0 ? EDIT_SET : (EditKind)kind,
                 stored_text(json, "target", arena),
                 stored_text(json, "name", arena),
                 stored_text(json, "text", arena),
                 json_number_value(number),
                 drain < 0 ? DRAIN_NONE : (Drain)drain};
    bool whole = kind == EDIT_DRAIN ? edit.target && drain >= 0
                 : kind >= EDIT_FACTOR
                     ? edit.name && json_is_number(number)
                     : kind >= 0 && edit.name && (edit.text || kind == EDIT_UNSET);
    if (whole)
        edits_add(edits, &edit);
    return whole || fail(error, "edit %zu is incomplete", edits->list.count + 1);
}

// For the reviewer alone.
static json_t *review_json(const Plan *plan)
{
    json_t *changes = json_array(), *evicted = json_array(), *assumptions = json_array();
    vec_each(change, &plan->changes.list) {
        json_t *json = json_object();
        stored_set_text(json, "name", change->name);
        stored_set_text(json, "before", change->before);
        stored_set_text(json, "after", change->after);
        stored_set_text(json, "on", change->where);
        json_array_append_new(changes, json);
    }
    Text text = {0};
    vec_each(event, &plan->caused) {
        text_truncate(&text, 0);
        event_describe(event, &text);
        json_array_append_new(evicted, string_to_json(text_string(&text)));
    }
    text_free(&text);
    vec_each(sentence, &plan->assumptions)
        json_array_append_new(assumptions, string_to_json(*sentence));
    return json_pack("{so so so}", "changes", changes, "evicted", evicted, "assumptions",
                     assumptions);
}

bool saved_plan_write(const Session *session, const Plan *plan, const char *path, Error *error)
{
    if (!session->staged.list.count)
        return fail(error, "nothing is staged, so there is no plan to save");
    vec_each(edit, &session->staged.list)
        if (edit->kind == EDIT_SUBMIT)
            return fail(error, "a plan with imagined jobs cannot be applied, so it is not saved");
    json_t *edits = json_array(), *document = stored_create(FORMAT, VERSION);
    vec_each(edit, &session->staged.list)
        json_array_append_new(edits, edit_json(edit));
    json_object_update_new(document,
                           json_pack("{sI so sI}", "made", (json_int_t)time(NULL), "edits", edits,
                                     "evictions", (json_int_t)plan_evictions(plan)));
    Text guards = {0};
    guards_unparse(&session->guards, &guards);
    stored_set_text(document, "guards", text_string(&guards));
    text_free(&guards);
    json_object_update_new(document, json_pack("{so so}", "review", review_json(plan), "policy",
                                               digest_policy(session, false)));
    return stored_write(path, document, error);
}

static bool stage_document(Session *session, const json_t *document, Error *error)
{
    const json_t *list = json_object_get(document, "edits");
    Edits edits = {0};
    Strings guards = {0};
    bool ok = json_array_size(list) || fail(error, "the plan has no edits");
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = edit_from_json(json_array_get(list, i), &edits, error);
    ok = ok && session_stage_all(session, &edits, error);
    const char *lines = stored_text(document, "guards", &edits.strings);
    string_split_trimmed(&edits.strings, lines ? lines : "", "\n", &guards);
    vec_each(line, &guards)
        ok = ok && (**line == '#' || session_add_guard(session, *line, true, error));
    vec_free(&guards);
    edits_free(&edits);
    return ok;
}

bool saved_plan_stage(Session *session, const char *path, Progress *progress, Error *error)
{
    if (session->staged.list.count)
        return fail(error, "other edits are staged; discard them first");
    json_t *document = stored_read(path, FORMAT, VERSION, error);
    if (!document)
        return false;
    const json_t *evictions = json_object_get(document, "evictions");
    Approval approval = {json_object_get(document, "policy"),
                         (size_t)json_integer_value(evictions)};
    const Plan *plan = NULL;
    bool ok = ((json_is_object(approval.policy) && json_integer_value(evictions) >= 0) ||
               fail(error, "the plan lacks its policy or its evictions")) &&
              stage_document(session, document, error) &&
              (plan = live_plan(session, PLAN_DEFAULT_CYCLES, progress, error)) &&
              approval_holds(&approval, session, plan, error);
    json_decref(document);
    if (!ok) {
        session_discard(session);
        error_locate(error, path, 0);
    }
    return ok;
}
