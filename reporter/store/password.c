// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/password.h"

#include <errno.h>
#include <sys/random.h>

#include "schema/base/file.h"

enum { SHA1_BYTES = 20 };

bool password_invent(const char *path, unsigned each, GError **error)
{
    // None of these signs means anything to a shell, an option file or SQL's quotes.
    static const char *const kinds[] = {G_CSET_A_2_Z, G_CSET_a_2_z, G_CSET_DIGITS, "+-._/:@,"};
    g_autoptr(GString) line = g_string_new(NULL);
    while (line->len < each * G_N_ELEMENTS(kinds)) {
        const char *kind = kinds[line->len % G_N_ELEMENTS(kinds)];
        uint32_t number = 0;
        if (getrandom(&number, sizeof number, 0) != sizeof number)
            return file_fail(error, "no random bytes for a password", errno);
        g_string_append_c(line, kind[number % strlen(kind)]);
    }
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0755);
    return g_file_set_contents_full(path, g_string_append_c(line, '\n')->str, -1,
                                    G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

// mysql_native_password keeps a star, and the SHA-1 of the SHA-1.
static bool has_native_hash(const char *password, const char *stored)
{
    guint8 once[SHA1_BYTES];
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const guchar *)password, -1);
    g_checksum_get_digest(sum, once, &(gsize){sizeof once});
    g_autofree char *twice = g_compute_checksum_for_data(G_CHECKSUM_SHA1, once, sizeof once);
    return g_ascii_strcasecmp(twice, stored + 1) == 0;
}

bool password_is_current(const struct config *config, enum db_role role, const char *host,
                         const char *stored)
{
    g_autofree char *password = db_password(&config->database.accounts[role], NULL);
    if (password && stored && stored[0] == '*')
        return has_native_hash(password, stored);

    // Other kinds of hash can only be tried, if the account may connect from here.
    g_autoptr(Db) db = db_log_in(config, role, NULL);
    double same = 0;
    return db &&
           db_number(db, &same, NULL, "SELECT SUBSTRING_INDEX(CURRENT_USER(), '@', -1) = %s",
                     db_quote(db, host)) &&
           same == 1;
}
