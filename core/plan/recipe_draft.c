// Writes each host's config file on top of what the host already has.
#include <fnmatch.h>

#include "core/config/knob.h"
#include "core/plan/recipe_parts.h"

enum { COMMENT_WIDTH = 92 };

typedef struct {
    Recipe *recipe;
    Daemon daemon;
    const char *name;
    DraftWriter *write;
    void *context;
} Order;

typedef struct {
    const char *host, *text;
} Written;

static Written write_host(const Order *order, Host host)
{
    const Pool *pool = order->recipe->pool;
    Draft draft = {order->recipe, host, .config = host_config(pool, host)};
    order->write(&draft, order->context);
    config_release(draft.config);
    return (Written){host_name(pool, host), text_finish(&draft.text, &order->recipe->arena)};
}

// The admin's own target stands where one text serves all that it names.
static bool write_target(const Order *order, const char *target)
{
    const Pool *pool = order->recipe->pool;
    Vec(Written) all = {0};
    bool alike = true;
    for (size_t i = 0; i < host_count(pool); i++) {
        Host host = host_at(pool, i);
        if (host.daemon != order->daemon || !host_is_target(pool, host, target))
            continue;
        vec_push(&all, write_host(order, host));
        alike &= strcmp(all.at[0].text, all.at[all.count - 1].text) == 0;
    }
    size_t count = all.count;
    for (size_t i = 0; i < count && (i == 0 || !alike); i++)
        if (*all.at[i].text)
            recipe_add_file(order->recipe, order->name, all.at[i].text,
                            alike ? target : all.at[i].host);
    vec_free(&all);
    return count > 0;
}

bool recipe_write(Recipe *recipe, Daemon daemon, const char *targets, const char *name,
                  DraftWriter *write, void *context, Error *error)
{
    Order order = {recipe, daemon, name, write, context};
    Strings list = {0};
    const char *every = daemon == DAEMON_STARTD ? "*" : daemon_name(daemon);
    string_split_trimmed(&recipe->arena, targets ? targets : every, ",", &list);
    bool ok = list.count || fail(error, "say which machines");
    vec_each(target, &list)
        ok = ok && (write_target(&order, *target) ||
                    (targets ? fail(error, "%s is no machine of this pool", *target)
                             : fail(error, "this pool has no %s", daemon_name(daemon))));
    vec_free(&list);
    return ok;
}

const char *recipe_on_machines(Recipe *recipe, const char *targets)
{
    if (!targets)
        return "";
    Strings list = {0};
    Text names = {0};
    string_split_trimmed(&recipe->arena, targets, ",", &list);
    for (Id id = 0; id < recipe->pool->machines.count; id++) {
        const char *name = recipe->pool->machines.at[id].name;
        bool named = false;
        vec_each(target, &list)
            named |= host_is_target(recipe->pool, (Host){DAEMON_STARTD, id}, *target);
        if (named && !strpbrk(name, "\"\\\r\n"))
            text_format(&names, "%s%s", names.length ? "," : "", name);
    }
    vec_free(&list);
    return arena_format(&recipe->arena, " && stringListIMember(TARGET.Machine, \"%s\")",
                        text_finish(&names, &recipe->arena));
}

void draft_line(Draft *draft, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vformat(&draft->text, format, args);
    va_end(args);
    text_add_char(&draft->text, '\n');
}

void draft_comment(Draft *draft, const char *format, ...)
{
    Arena arena = {0};
    Strings words = {0};
    va_list args;
    va_start(args, format);
    string_split(&arena, arena_vformat(&arena, format, args), WHITE_SPACE, &words);
    va_end(args);
    text_add(&draft->text, draft->text.length ? "\n#" : "#");
    size_t width = 1;
    vec_each(word, &words) {
        bool wraps = width + 1 + strlen(*word) > COMMENT_WIDTH;
        text_format(&draft->text, "%s %s", wraps ? "\n#" : "", *word);
        width = (wraps ? 1 : width) + 1 + strlen(*word);
    }
    text_add_char(&draft->text, '\n');
    vec_free(&words);
    arena_free(&arena);
}

const char *draft_value(Draft *draft, const char *knob)
{
    return config_value(draft->config, draft->host.daemon, knob, &draft->recipe->arena);
}

void draft_extend(Draft *draft, const char *knob, const char *items)
{
    Arena *arena = &draft->recipe->arena;
    Strings present = {0}, wanted = {0};
    Text missing = {0};
    config_list(draft->config, draft->host.daemon, knob, arena, &present);
    string_split(arena, items, LIST_SEPARATORS, &wanted);
    vec_each(item, &wanted)
        if (!strings_have_nocase(&present, *item))
            text_format(&missing, " %s", *item);
    if (missing.length)
        draft_line(draft, "%s = $(%s)%s", knob, knob, text_string(&missing));
    text_free(&missing);
    vec_free(&present);
    vec_free(&wanted);
}

static void restrict_knob(Draft *draft, const char *knob, const char *reference)
{
    const Macro *present = config_find(draft->config, DAEMON_STARTD, knob);
    if (!present || !strcasestr(present->raw, reference))
        draft_line(draft, "%s = ($(%s)) && %s", knob, knob, reference);
}

// A slot type's or a slot's own START takes the place of the general one.
void draft_restrict_start(Draft *draft, const char *macro)
{
    const char *reference = arena_format(&draft->recipe->arena, "$(%s)", macro);
    restrict_knob(draft, "START", reference);
    Macros macros = {0};
    config_macros(draft->config, &macros);
    vec_each(own, &macros)
        if (fnmatch("SLOT*[0-9]_START", (*own)->name, FNM_CASEFOLD) == 0 && *(*own)->raw &&
            !strcasestr((*own)->raw, "$(START)"))
            restrict_knob(draft, (*own)->name, reference);
    vec_free(&macros);
}

// The accountant counts a running job in the group that it started in, and never moves it.
static void note_restart(Recipe *recipe, const char *new_group)
{
    const char *member = recipe_in_groups(recipe, "MY.AccountingGroup", new_group);
    if (survey_jobs(recipe->pool,
                    arena_format(&recipe->arena, "MY.JobStatus != %d && %s", JOB_IDLE, member)))
        strings_format_once(&recipe->notes, &recipe->arena,
                            "Jobs of a new group are running. Run condor_restart -negotiator after "
                            "applying, or its quota and the preemption rule do not count them. The "
                            "plan shows what happens without that.");
}

void draft_quota(Draft *draft, const char *group, long cores, bool accepts_surplus)
{
    const NegotiatorPolicy *negotiator = draft->recipe->pool->policy->negotiator;
    const char *dynamic = arena_format(&draft->recipe->arena, "GROUP_QUOTA_DYNAMIC_%s", group);
    Id id = policy_find_group(negotiator, group);
    if (id == NO_ID)
        note_restart(draft->recipe, group);
    if (draft_value(draft, dynamic))
        draft_line(draft, "%s =", dynamic);
    draft_line(draft, "GROUP_QUOTA_%s = %ld", group, cores);
    draft_line(draft, "GROUP_ACCEPT_SURPLUS_%s = %s", group, accepts_surplus ? "true" : "false");
    bool autoregroup = false;
    config_boolean(draft->config, DAEMON_NEGOTIATOR, "GROUP_AUTOREGROUP", &autoregroup, NULL);
    if (id != NO_ID ? negotiator->groups[id].autoregroup : autoregroup)
        draft_line(draft, "GROUP_AUTOREGROUP_%s = false", group);
}

void draft_static_slots(Draft *draft, Strings *names)
{
    const Pool *pool = draft->recipe->pool;
    Arena *arena = &draft->recipe->arena;
    machine_each_slot(id, pool, draft->host.id) {
        const Slot *slot = &pool->slots.at[id];
        if (slot->kind != SLOT_STATIC)
            continue;
        const char *name = arena_span(arena, slot->top_name, strcspn(slot->top_name, "@"));
        bool usable = strchr(slot->top_name, '@') && recipe_check_name(name, "a slot", NULL);
        vec_push(names, usable ? name : arena_format(arena, "slot%d", slot->number));
    }
}
