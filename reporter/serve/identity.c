// SPDX-License-Identifier: GPL-2.0-or-later
// Who is asking: by MUNGE's word, or by that of the site's proxy.
#include <munge.h>

#include "reporter/command/served.h"
#include "reporter/serve/serve.h"

static char *by_credential(const struct config *config, const char *credential, const char *address,
                           GError **error)
{
    munge_ctx_t munge = munge_ctx_create();
    if (config->serve.munge_socket)
        munge_ctx_set(munge, MUNGE_OPT_SOCKET, config->serve.munge_socket);
    g_autofree void *payload = NULL;
    g_autofree char *wanted = served_payload(address);
    int length = 0;
    uid_t uid = 0;
    uid_t reader = 0;
    munge_err_t result = munge_decode(credential, munge, &payload, &length, &uid, NULL);
    munge_ctx_get(munge, MUNGE_OPT_UID_RESTRICTION, &reader);
    munge_ctx_destroy(munge);
    if (result != EMUNGE_SUCCESS)
        error_set_as(error, result == EMUNGE_SOCKET ? ERROR_PASSING : ERROR_DENIED,
                     "MUNGE refuses the credential: %s", munge_strerror(result));
    else if (reader != geteuid() || (size_t)length != strlen(wanted) ||
             memcmp(payload, wanted, strlen(wanted)) != 0)
        error_set_as(error, ERROR_DENIED, "the credential was not made for this request");
    else
        return g_strdup_printf("#%u", uid);
    return NULL;
}

static bool is_from_proxy(const struct config *config, struct MHD_Connection *connection)
{
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    int domain = 0;
    struct ucred peer;
    uid_t proxy = 0;
    return getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain}) == 0 &&
           domain == AF_UNIX &&
           getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           served_uid(config->serve.proxy_user, &proxy) && peer.uid == proxy;
}

char *identity_of(const struct config *config, struct MHD_Connection *connection,
                  const char *address, GError **error)
{
    const char *credential =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION);
    if (credential && g_str_has_prefix(credential, CREDENTIAL_SCHEME))
        return by_credential(config, credential + strlen(CREDENTIAL_SCHEME), address, error);
    const char *user = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "X-Remote-User");
    if (user && is_from_proxy(config, connection) &&
        g_regex_match_simple("^[\\w.][\\w.@\\\\$-]{0,255}$", user,
                             G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return g_strdup(user);
    error_set_as(error, ERROR_DENIED,
                 "it is not known who you are; use the workviz command, or log in through the "
                 "site's portal");
    return NULL;
}
