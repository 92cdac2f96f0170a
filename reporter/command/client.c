// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <munge.h>

#include "reporter/command/served.h"

enum { CREDENTIAL_SECONDS = 60, CONNECT_SECONDS = 5, ANSWER_SECONDS = 660 };

const char *client_url(const struct config *config)
{
    const char *url = g_getenv("WORKVIZ_URL") ? g_getenv("WORKVIZ_URL") : config->serve.url;
    return url && url[0] ? url : NULL;
}

void reply_clear(struct reply *reply)
{
    if (reply->body)
        g_string_free(reply->body, true);
    g_free(reply->messages);
}

static bool check_url(const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    struct in_addr address;
    bool is_loopback =
        host && (g_strv_contains((const char *[]){"localhost", "::1", NULL}, host) ||
                 (inet_pton(AF_INET, host, &address) && ntohl(address.s_addr) >> 24 == 127));
    return (host && strcmp(g_uri_get_scheme(uri), "https") == 0) ||
           (is_loopback && strcmp(g_uri_get_scheme(uri), "http") == 0) ||
           FAIL(error, "the server's address, %s, must start with https://", url);
}

// Only the server's user can decode it, so it is of no use to Slurm, nor for any other address.
static char *credential_header(const struct config *config, const char *address, GError **error)
{
    uid_t uid = 0;
    if (!served_uid(config->serve.user, &uid)) {
        error_set(error, "this host has no user %s, so serve.user must be its uid",
                  config->serve.user);
        return NULL;
    }
    munge_ctx_t munge = munge_ctx_create();
    munge_ctx_set(munge, MUNGE_OPT_UID_RESTRICTION, uid);
    munge_ctx_set(munge, MUNGE_OPT_TTL, CREDENTIAL_SECONDS);
    if (config->serve.munge_socket)
        munge_ctx_set(munge, MUNGE_OPT_SOCKET, config->serve.munge_socket);
    g_autofree char *payload = served_payload(address);
    g_autofree char *credential = NULL;
    munge_err_t result = munge_encode(&credential, munge, payload, (int)strlen(payload));
    if (result != EMUNGE_SUCCESS)
        error_set_as(error, ERROR_UNSUPPORTED, "MUNGE: %s", munge_ctx_strerror(munge));
    munge_ctx_destroy(munge);
    return credential ? g_strconcat("Authorization: " CREDENTIAL_SCHEME, credential, NULL) : NULL;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *reply)
{
    g_string_append_len(((struct reply *)reply)->body, bytes, (gssize)(size * count));
    return size * count;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *context)
{
    struct reply *reply = context;
    g_autofree char *line = g_strndup(bytes, size * count);
    if (!reply->messages &&
        g_ascii_strncasecmp(line, MESSAGES_HEADER ":", sizeof MESSAGES_HEADER) == 0) {
        gsize length = 0;
        g_autofree char *text = (char *)g_base64_decode(line + sizeof MESSAGES_HEADER, &length);
        reply->messages = g_strndup(text, length);
    }
    return size * count;
}

static bool fetch(const struct config *config, const char *url, const char *header,
                  struct reply *reply, GError **error)
{
    char cause[CURL_ERROR_SIZE] = "";
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, header);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)ANSWER_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, reply);
    if (config->serve.tls_ca)
        curl_easy_setopt(curl, CURLOPT_CAINFO, config->serve.tls_ca);
    CURLcode result = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return result == CURLE_OK || FAIL_AS(error, ERROR_PASSING, "%s: %s", client_url(config),
                                         cause[0] ? cause : curl_easy_strerror(result));
}

bool client_ask(const struct config *config, const char *address, struct reply *reply,
                GError **error)
{
    const char *base = client_url(config);
    g_autofree char *header =
        check_url(base, error) ? credential_header(config, address, error) : NULL;
    g_autofree char *url = g_strconcat(base, g_str_has_suffix(base, "/") ? "" : "/", address, NULL);
    reply->body = g_string_new(NULL);
    if (!header || !fetch(config, url, header, reply, error))
        return false;
    const char *cause = reply->messages;
    if (!cause)
        return FAIL(error, "%s gave status %ld, and not an answer of workviz's", base,
                    reply->status);
    if (reply->status < 500 && reply->status != 401)
        return true;
    cause = strchr(cause, ' ') ? strchr(cause, ' ') + 1 : cause; // after the command's name
    return FAIL_AS(error, ERROR_PASSING, "%s gave status %ld: %.*s", base, reply->status,
                   (int)strcspn(cause, "\n"), cause);
}
