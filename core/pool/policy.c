#include "core/pool/policy.h"

#include "core/pool/settings.h"

Policy *policy_derive(const Policy *base)
{
    Policy *policy = mem_zeroed(1, sizeof *policy);
    policy->references = 1;
    if (!base)
        return policy;
    policy->base = policy_retain(base);
    policy->negotiator = base->negotiator;
    policy->schedds = base->schedds;
    policy->startds = base->startds;
    policy->files = base->files;
    vec_unshare(&policy->schedds);
    vec_unshare(&policy->startds);
    vec_unshare(&policy->files);
    return policy;
}

const Policy *policy_retain(const Policy *policy)
{
    if (policy)
        ((Policy *)policy)->references++;
    return policy;
}

void policy_release(const Policy *released)
{
    Policy *policy = (Policy *)released;
    while (policy && --policy->references == 0) {
        Policy *base = (Policy *)policy->base;
        vec_each(daemon, &policy->owned) {
            (*daemon)->release(*daemon);
            user_maps_release((*daemon)->maps);
            config_release((*daemon)->config);
        }
        vec_free(&policy->owned);
        vec_free(&policy->schedds);
        vec_free(&policy->startds);
        vec_free(&policy->files);
        arena_free(&policy->arena);
        store_release(policy->store);
        free(policy);
        policy = base;
    }
}

void *policy_add_daemon(Policy *policy, size_t size, const SettingReader *reader, bool guessed,
                        void (*release)(DaemonPolicy *))
{
    DaemonPolicy *daemon = arena_alloc(&policy->arena, 1, size);
    FileSupplier files = policy_files(policy);
    *daemon =
        (DaemonPolicy){config_retain(reader->config),
                       user_maps_create(reader->config, reader->daemon, &files), guessed, release};
    vec_push(&policy->owned, daemon);
    return daemon;
}

const SiteFile *policy_find_file(const Policy *policy, const char *path)
{
    vec_each(file, &policy->files)
        if (strcmp(file->name, path_base(path)) == 0)
            return file;
    return NULL;
}

void policy_set_file(Policy *policy, const char *path, const char *text)
{
    SiteFile file = {intern(path_base(path)), arena_string(&policy->arena, text)};
    const SiteFile *old = policy_find_file(policy, path);
    if (old)
        policy->files.at[old - policy->files.at] = file;
    else
        vec_push(&policy->files, file);
}

static const char *supply(const void *policy, const char *path, Arena *arena)
{
    const SiteFile *file = policy_find_file(policy, path);
    return file ? arena_string(arena, file->text) : NULL;
}

FileSupplier policy_files(const Policy *policy)
{
    return (FileSupplier){supply, policy};
}

bool can_be_true(Value value)
{
    if (value.type != VALUE_EXPR)
        return value_is_true(value);
    References references = {0};
    bool varies = expr_references(value.expr, &references) || references.count;
    vec_free(&references);
    if (varies)
        return true;
    Eval eval = {0};
    bool truth = value_is_true(eval_expr(&eval, value.expr, NULL, NULL));
    eval_free(&eval);
    return truth;
}
