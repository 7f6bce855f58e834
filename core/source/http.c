#include "core/source/http.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>

#include "core/base/file.h"

enum { HTTP_OK = 200, MOST_MESSAGE = 300 };

static const char *part_of(CURLU *url, CURLUPart part, Arena *arena)
{
    char *value = NULL;
    const char *copy = curl_url_get(url, part, &value, 0) ? "" : arena_string(arena, value);
    curl_free(value);
    return copy;
}

static bool read_token(Link *link, Error *error)
{
    const char *path = getenv("EYRIE_TOKEN_FILE"), *given = getenv("EYRIE_TOKEN");
    char *token = path ? file_read_text(&link->arena, path, error)
                       : arena_string(&link->arena, given ? given : "");
    if (!token)
        return false;
    token = string_trim(token);
    for (const unsigned char *c = (const unsigned char *)token; *c; c++)
        if (*c <= ' ' || *c >= 0x7f)
            return fail(error, "the token must be one word of printable ASCII");
    link->token = *token ? token : NULL;
    return *token || !path || fail(error, "%s holds no token", path);
}

static bool is_loopback(const char *host)
{
    return !strcmp(host, "127.0.0.1") || !strcmp(host, "[::1]") || !strcmp(host, "localhost");
}

static bool check_url(Link *link, CURLU *url, Error *error)
{
    Arena *arena = &link->arena;
    bool parsed = curl_url_set(url, CURLUPART_URL, link->place, 0) == CURLUE_OK;
    const char *scheme = parsed ? part_of(url, CURLUPART_SCHEME, arena) : "";
    if (strcmp(scheme, "https") != 0 && strcmp(scheme, "http") != 0)
        return fail(error, "--url takes a URL that starts with https:// or http://");
    if (*part_of(url, CURLUPART_USER, arena) || strpbrk(link->place, "?#"))
        return fail(error, "the URL must have no user, password, query or fragment; a token "
                           "comes from EYRIE_TOKEN_FILE or EYRIE_TOKEN");
    return !link->token || strcmp(scheme, "https") == 0 ||
           is_loopback(part_of(url, CURLUPART_HOST, arena)) ||
           fail(error, "a token is sent only over https://, or to this host");
}

bool http_prepare(Link *link, Error *error)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    CURLU *url = curl_url();
    bool ok = read_token(link, error) && check_url(link, url, error);
    curl_url_cleanup(url);
    return ok;
}

FILE *http_scratch_file(Error *error)
{
    FILE *file = tmpfile();
    if (file)
        fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    else
        error_set(error, "cannot make a temporary file: %s", strerror(errno));
    return file;
}

static int check_cancelled(void *progress, curl_off_t total, curl_off_t done, curl_off_t to_send,
                           curl_off_t sent)
{
    (void)total, (void)done, (void)to_send, (void)sent;
    return progress_cancelled(progress);
}

static void set_options(CURL *curl, const Link *link, const Progress *progress)
{
    const char *authorities = getenv("EYRIE_CA_FILE");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)link->seconds);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_cancelled);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, progress);
    if (authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    if (link->token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, link->token);
    }
    // A forward proxy would see what is not encrypted.
    if (link->token && !string_has_prefix_nocase(link->place, "https:"))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
}

// A proxy's message may repeat the request's headers.
static bool refuse(const Link *link, long status, FILE *body, Error *error)
{
    json_t *answer = json_loadf(body, 0, NULL);
    const char *message = json_string_value(json_object_get(answer, "message"));
    if (message && !(link->token && strstr(message, link->token)))
        error_set(error, "HTTP %ld: %.*s", status, MOST_MESSAGE, message);
    else
        error_set(error, "HTTP %ld%s", status,
                  status / 100 == 3 ? ", and redirects are not followed" : "");
    json_decref(answer);
    return false;
}

static bool transfer(CURL *curl, const Link *link, FILE *body, long *status, Error *error)
{
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    CURLcode outcome = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    if (outcome != CURLE_OK)
        return fail(error, "%s", *detail ? detail : curl_easy_strerror(outcome));
    if (fseek(body, 0, SEEK_SET) != 0)
        return fail(error, "cannot write a temporary file: %s", strerror(errno));
    return *status == HTTP_OK || refuse(link, *status, body, error);
}

FILE *http_get(const Link *link, HttpRequest *request, Error *error)
{
    FILE *body = http_scratch_file(error);
    if (!body)
        return NULL;
    CURL *curl = curl_easy_init();
    char *escaped = curl_easy_escape(curl, request->name ? request->name : "", 0);
    int length = (int)strlen(link->place) - string_has_suffix_nocase(link->place, "/");
    char *url = mem_format("%.*s%s%s", length, link->place, request->path, escaped);
    const char *joint = !request->parameter ? "" : strchr(url, '?') ? "&" : "?";
    char *whole = mem_format("%s%s%s", url, joint, request->parameter ? request->parameter : "");
    curl_easy_setopt(curl, CURLOPT_URL, whole);
    set_options(curl, link, request->progress);
    if (!transfer(curl, link, body, &request->status, error)) {
        error_prefix(error, "%s", url);
        fclose(body);
        body = NULL;
    }
    free(whole);
    free(url);
    curl_free(escaped);
    curl_easy_cleanup(curl);
    return body;
}
