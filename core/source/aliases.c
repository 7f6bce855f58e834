#include "core/source/aliases.h"

#include <ctype.h>

#include "core/base/hash.h"
#include "core/pool/ad_fields.h"

// Reserved for documentation.
#define ALIAS_ADDRESS "192.0.2.1"
#define ALIAS_DOMAIN "domain%zu.example"

#define NICE_PREFIX "nice-user."

struct Aliases {
    Map names;      // by the hash of the real one
    Map attributes; // likewise; these are never renamed outside strings
    Text result;
    Arena arena;
};

typedef struct {
    Strings users, hosts, domains;
    Map seen;
    Eval eval;
} Roll;

static uint64_t key_of(const char *name)
{
    return hash_nocase(name, strlen(name));
}

// The length of the IPv4 address that `text` starts with, or 0.
static size_t address_length(const char *text)
{
    size_t length = 0;
    for (int part = 0; part < 4; part++) {
        size_t digits = strspn(text + length, "0123456789");
        if (!digits || digits > 3 || (part < 3 && text[length + digits] != '.'))
            return 0;
        length += digits + (part < 3);
    }
    return length;
}

static void enrol(Roll *roll, Strings *list, const char *name, size_t length)
{
    bool added = false;
    if (length && !address_length(name))
        map_insert(&roll->seen, hash_nocase(name, length), &added);
    if (added)
        vec_push(list, intern(arena_span(&roll->eval.scratch, name, length)));
}

static void enrol_host(Roll *roll, const char *name)
{
    const char *at = name ? strrchr(name, '@') : NULL;
    const char *host = at ? at + 1 : name, *dot = host ? strchr(host, '.') : NULL;
    if (!host || address_length(host))
        return;
    enrol(roll, &roll->hosts, host, strlen(host));
    if (dot)
        enrol(roll, &roll->domains, dot + 1, strlen(dot + 1));
}

// "group.sub.ann@example.org": what the negotiator does not know as a group is the user.
// A nice user keeps the prefix, which sets the priority factor.
static void enrol_submitter(Roll *roll, const Pool *pool, const char *name)
{
    if (!name)
        return;
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    Id group = policy_group_of(negotiator, name);
    size_t length = strcspn(name, "@"), skipped = strlen(negotiator->groups[group].name) + 1;
    if (group == ROOT_GROUP)
        skipped = strncmp(name, NICE_PREFIX, strlen(NICE_PREFIX)) == 0 ? strlen(NICE_PREFIX) : 0;
    skipped = skipped < length ? skipped : length;
    enrol(roll, &roll->users, name + skipped, length - skipped);
    if (name[length])
        enrol(roll, &roll->domains, name + length + 1, strlen(name + length + 1));
}

static void enrol_ad(Roll *roll, const Pool *pool, const Ad *ad)
{
    static const Name users[] = {NAME_Owner, NAME_AcctGroupUser, NAME_User, NAME_RemoteOwner};
    static const char *const domains[] = {"UidDomain", "FileSystemDomain"};
    static const Name hosts[] = {NAME_Machine, NAME_ClientMachine, NAME_ScheddName};
    for (size_t i = 0; i < COUNT_OF(users); i++)
        enrol_submitter(roll, pool, field_string(&roll->eval, ad, users[i]));
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        enrol_host(roll, field_string(&roll->eval, ad, hosts[i]));
    for (size_t i = 0; i < COUNT_OF(domains); i++) {
        const char *domain = field_string(&roll->eval, ad, name_of(domains[i]));
        if (domain)
            enrol(roll, &roll->domains, domain, strlen(domain));
    }
    arena_clear(&roll->eval.scratch);
}

// Its schedd and its machine may have left the pool. GlobalJobId is SCHEDD#CLUSTER.PROC#TIME.
static void enrol_finished(Roll *roll, const Pool *pool, const Ad *ad)
{
    const char *id = field_string(&roll->eval, ad, NAME_GlobalJobId);
    if (id)
        enrol_host(roll, arena_span(&roll->eval.scratch, id, strcspn(id, "#")));
    enrol_host(roll, field_string(&roll->eval, ad, name_of("LastRemoteHost")));
    enrol_ad(roll, pool, ad);
}

// A line is "* USER GROUPS".
static void enrol_map(Roll *roll, const char *text)
{
    Strings lines = {0};
    string_split_trimmed(&roll->eval.scratch, text, "\n", &lines);
    vec_each(line, &lines) {
        const char *user = *line + strcspn(*line, " \t");
        user += strspn(user, " \t\"");
        if (**line == '*' && isalnum((unsigned char)*user))
            enrol(roll, &roll->users, user, strcspn(user, " \t\"@"));
    }
    vec_free(&lines);
}

static void add_alias(Aliases *aliases, const char *name, size_t length, const char *alias)
{
    bool added;
    MapEntry *entry = map_insert(&aliases->names, hash_nocase(name, length), &added);
    if (added)
        entry->pointer = (void *)alias;
}

// A user who has a group's name keeps it, since knobs are named after it.
static void give_aliases(Aliases *aliases, Roll *roll, const NegotiatorPolicy *negotiator)
{
    Arena *arena = &aliases->arena;
    vec_sort(&roll->users, string_order);
    vec_sort(&roll->hosts, string_order);
    vec_sort(&roll->domains, string_order);
    size_t number = 0;
    vec_each(domain, &roll->domains)
        add_alias(aliases, *domain, strlen(*domain), arena_format(arena, ALIAS_DOMAIN, ++number));
    number = 0;
    vec_each(user, &roll->users)
        if (policy_find_group(negotiator, *user) == NO_ID)
            add_alias(aliases, *user, strlen(*user), arena_format(arena, "user%05zu", ++number));
    number = 0;
    vec_each(host, &roll->hosts) {
        const char *dot = strchr(*host, '.'), *alias = arena_format(arena, "host%05zu", ++number);
        const char *domain = dot ? map_get(&aliases->names, key_of(dot + 1)) : NULL;
        if (domain)
            add_alias(aliases, *host, strlen(*host), arena_format(arena, "%s.%s", alias, domain));
        add_alias(aliases, *host, strcspn(*host, "."), alias);
    }
}

static void note_attributes(Aliases *aliases, const Ad *ad)
{
    Attributes attributes = {0};
    ad_attributes(ad, &attributes);
    vec_each(attribute, &attributes)
        map_insert(&aliases->attributes, key_of(name_text(attribute->name)), NULL);
    vec_free(&attributes);
}

Aliases *aliases_create(const Survey *survey, const Pool *pool, const Ads *history)
{
    Aliases *aliases = mem_zeroed(1, sizeof *aliases);
    Roll roll = {0};
    vec_each(account, &pool->accounts)
        enrol_submitter(&roll, pool, account->name);
    vec_each(schedd, &pool->schedds)
        if (strchr(schedd->name, '.') || survey_config(survey, DAEMON_SCHEDD, schedd->name))
            enrol_host(&roll, schedd->name);
    for (AdKind kind = 0; kind < AD_KIND_COUNT; kind++) {
        vec_each(ad, &survey->ads[kind]) {
            enrol_ad(&roll, pool, *ad);
            if (kind <= ADS_JOBS)
                note_attributes(aliases, *ad);
        }
    }
    vec_each(ad, history) {
        enrol_finished(&roll, pool, *ad);
        note_attributes(aliases, *ad);
    }
    vec_each(map, &survey->maps)
        enrol_map(&roll, map->text);
    give_aliases(aliases, &roll, pool->policy->negotiator);
    vec_free(&roll.users);
    vec_free(&roll.hosts);
    vec_free(&roll.domains);
    map_free(&roll.seen);
    eval_free(&roll.eval);
    return aliases;
}

void aliases_free(Aliases *aliases)
{
    if (!aliases)
        return;
    map_free(&aliases->names);
    map_free(&aliases->attributes);
    text_free(&aliases->result);
    arena_free(&aliases->arena);
    free(aliases);
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c > 0x7f;
}

// Takes the longest name that `text` starts with, up to a dot or a dash; else one word.
static size_t rename_word(Aliases *aliases, const char *text, bool may_be_attribute)
{
    enum { LONGEST_NAME = 255 };
    size_t word = 0, run = 0;
    while (is_word_char(text[word]))
        word++;
    while (run < LONGEST_NAME && (is_word_char(text[run]) || text[run] == '.' || text[run] == '-'))
        run++;
    size_t length = address_length(text);
    const char *alias = length && !is_word_char(text[length]) ? ALIAS_ADDRESS : NULL;
    for (size_t end = run; !alias && end >= word; end--) {
        uint64_t key = is_word_char(text[end]) ? 0 : hash_nocase(text, length = end);
        if (key && !(may_be_attribute && map_find(&aliases->attributes, key)))
            alias = map_get(&aliases->names, key);
    }
    text_add_span(&aliases->result, alias ? alias : text, alias ? strlen(alias) : word);
    return alias ? length : word;
}

const char *aliases_apply(Aliases *aliases, const char *text, Context context)
{
    if (!aliases)
        return text;
    text_truncate(&aliases->result, 0);
    bool quoted = false;
    while (*text) {
        if (is_word_char(*text) && (quoted || context != IN_AD)) {
            text += rename_word(aliases, text, !quoted && context == IN_CONFIG);
            continue;
        }
        quoted = *text != '\n' && quoted != (*text == '"');
        size_t length = quoted && text[0] == '\\' && text[1] == '"' ? 2 : 1;
        text_add_span(&aliases->result, text, length);
        text += length;
    }
    return text_string(&aliases->result);
}
