// A way to ask a real pool for its ads and its daemons' config. Thread-safe once it is open.
#pragma once

#include "core/classad/ad_reader.h"
#include "core/source/source.h"
#include "core/source/survey.h"

typedef struct Link Link;

typedef struct {
    AdKind kind;
    const char *schedd;     // for ADS_JOBS
    const char *attributes; // "Name,Cpus"; NULL or empty for whole ads
    Store *store;
    const Progress *progress;
    bool finished; // the schedd's latest finished jobs, in place of its queue
} AdQuery;

// A zeroed one is empty and ready.
typedef struct {
    Ads ads;
    BadAds bad; // those that could not be read
} Answer;

// A daemon, by the name that it advertises.
typedef struct {
    Daemon daemon;
    const char *name;
} DaemonName;

typedef struct {
    // Needs an `error`. After a failure, the answer may be a part.
    bool (*read_ads)(const Link *link, const AdQuery *query, Answer *answer, Error *error);
    // In the form of `condor_config_val -summary`.
    bool (*read_config)(const Link *link, DaemonName who, const Progress *progress, Text *text,
                        Error *error);
    // Adds what this kind of link is known to miss. May be NULL.
    void (*review)(Survey *survey);
    Daemon configs;         // the daemons whose config it can read
    const char *no_history; // a sentence on why it cannot read finished jobs, or NULL
    const char *caveat;     // a sentence for every plan, or NULL
} LinkType;

struct Link {
    const LinkType *type;
    const char *place;      // --pool's host, NULL for the local pool; or the URL
    const char *local_host; // as HTCondor names this host; NULL if that is not known
    const char *token;      // NULL if there is none
    int seconds;            // that one query may take
    Arena arena;
};

// These fill a link that has its place and its seconds.
bool link_open_tools(Link *link, Error *error);
bool link_open_rest(Link *link, Error *error);

// For read_ads: fails if what comes is not ads at all.
bool answer_read(Answer *answer, const AdQuery *query, int descriptor, Error *error);
void answer_free(Answer *answer);

// Whether the daemon runs on this host.
bool link_is_local(const Link *link, const Survey *survey, DaemonName who);
