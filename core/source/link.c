#include "core/source/link.h"

#include <string.h>

#include "core/source/bad_ads.h"

bool answer_read(Answer *answer, const AdQuery *query, int descriptor, Error *error)
{
    return ads_read_sifting(query->store, descriptor, NULL, &answer->ads, &answer->bad, error) &&
           bad_ads_check_answer(query->kind, &answer->ads, &answer->bad, error);
}

void answer_free(Answer *answer)
{
    vec_free(&answer->ads);
    vec_free(&answer->bad);
}

bool link_is_local(const Link *link, const Survey *survey, DaemonName who)
{
    const char *host = survey_daemon_host(survey, who.daemon, who.name);
    return host && link->local_host && strcasecmp(host, link->local_host) == 0;
}
