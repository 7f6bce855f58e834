#include "core/source/site.h"

#include "core/base/hash.h"
#include "core/config/knob.h"
#include "core/source/config_text.h"

#define HEADING "# Written by eyrie, which rewrites it at each apply.\n"
// Begins each entry: "# eyrie: NAME", or "# eyrie: NAME for DAEMON".
#define MARK "\n# eyrie: "

static Site *site_for(const Session *session, DaemonName who, Sites *sites, Map *ids)
{
    const char *host =
        session->survey ? survey_daemon_host(session->survey, who.daemon, who.name) : NULL;
    host = intern(host ? host : who.daemon == DAEMON_NEGOTIATOR ? "negotiator" : who.name);
    size_t id = map_number(ids, hash_nocase(host, strlen(host)));
    if (id == sites->count)
        vec_push(sites, (Site){.host = host});
    return &sites->at[id];
}

Sites sites_of(const Session *session, const Operations *operations)
{
    Sites sites = {0};
    Map ids = {0};
    for (size_t i = 0; i < host_count(session->pool); i++) {
        Host host = host_at(session->pool, i);
        Resident resident = {daemon_of_host(session, host),
                             host_policy(session->edited->policy, host)->config};
        Site *site = site_for(session, resident.who, &sites, &ids);
        vec_push(&site->residents, resident);
    }
    vec_each(operation, &operations->list) {
        Site *site = site_for(session, operation->who, &sites, &ids);
        if (operation->kind == OPERATION_KNOB || operation->kind == OPERATION_MAP)
            vec_push(&site->operations, operation);
    }
    map_free(&ids);
    return sites;
}

void sites_free(Sites *sites)
{
    vec_each(site, sites) {
        vec_free(&site->residents);
        vec_free(&site->operations);
    }
    vec_free(sites);
}

// The host's daemons that read the knob, and that the plan gives another value of it.
static unsigned dissenters(const Site *site, const Operation *knob)
{
    Daemon readers = knob_readers(knob->name);
    unsigned daemons = 0;
    vec_each(resident, &site->residents) {
        const Macro *macro = config_find(resident->config, resident->who.daemon, knob->name);
        if ((!readers || readers & resident->who.daemon) &&
            !config_text_same(macro ? macro->raw : NULL, knob->after))
            daemons |= resident->who.daemon;
    }
    return daemons;
}

// Drops the entries whose mark is `key`, or is that of `key` for one daemon.
static void drop_entries(Text *text, const char *key)
{
    size_t length = strlen(key);
    for (char *entry = strstr(text->bytes, MARK); entry;) {
        char *name = entry + strlen(MARK), *next = strstr(name, MARK);
        if (strncasecmp(name, key, length) == 0 && strchr("\n ", name[length])) {
            size_t rest = next ? strlen(next) : 0;
            memmove(entry, next ? next : "", rest);
            text_truncate(text, (size_t)(entry - text->bytes) + rest);
            next = next ? entry : NULL;
        }
        entry = next;
    }
}

static bool add_entry(Text *text, const Site *site, const Operation *knob, Arena *arena,
                      Error *error)
{
    static const char *const tests[] = {[DAEMON_NEGOTIATOR] = "IsNegotiator",
                                        [DAEMON_SCHEDD] = "IsSchedd",
                                        [DAEMON_STARTD] = "IsStartd"};
    Daemon daemon = knob->who.daemon;
    unsigned others = dissenters(site, knob);
    if (others & daemon)
        return fail(error, "%s has more than one %s, and one file cannot give them each a %s",
                    site->host, daemon_name(daemon), knob->name);
    if (strstr(knob->after, &MARK[1]))
        return fail(error, "the value of %s holds a line that eyrie keeps for itself", knob->name);
    const char *key =
        others ? arena_format(arena, "%s for %s", knob->name, daemon_name(daemon)) : knob->name;
    drop_entries(text, key);
    text_format(text, MARK "%s\n", key);
    if (others)
        text_format(text, "if $(%s)\n", tests[daemon]);
    const char *raw = knob_origin_is_stock(knob->origin)
                          ? config_text_less_stock(knob->name, knob->after, arena)
                          : knob->after;
    bool ok = config_text_add(text, knob->name, raw, error);
    text_add(text, others ? "endif\n" : "");
    return ok;
}

const char *site_config_text(const Site *site, const char *old, Arena *arena, Error *error)
{
    Text text = {0};
    bool ok = true, any = false;
    text_add(&text, old ? old : HEADING);
    vec_each(operation, &site->operations) {
        if (ok && (*operation)->kind == OPERATION_KNOB) {
            ok = add_entry(&text, site, *operation, arena, error);
            any = true;
        }
    }
    const char *result = text_finish(&text, arena);
    return !ok ? NULL : any ? result : "";
}
