// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/advise/post.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "reporter/read/text/lines.h"
#include "schema/base/file.h"
#include "schema/base/text.h"

// An encoded word may have 75 characters.
enum { WORD_CHARACTERS = 11 };

// Any word may be a name or an address. A heading, or another column, can only keep one more letter
// back.
static bool read_opt_outs(struct post *post, const char *path, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Lines) lines = lines_open(path, &fault);
    size_t length = 0;
    for (char *line; lines && (line = lines_next(lines, &length, &fault));) {
        line[strcspn(line, "#")] = '\0';
        g_auto(GStrv) words = g_regex_split_simple("[^\\w.@-]+", line, 0, 0);
        for (char **word = words; *word; word++) {
            g_hash_table_add(post->opted_out, g_ascii_strdown(*word, -1));
            g_hash_table_add(post->opted_out, g_ascii_strdown(*word, (gssize)strcspn(*word, "@")));
        }
    }
    return fault ? FAIL_WITH(error, &fault) : lines_check_text(lines, error);
}

// Each line has a Unix time and a name.
static bool read_log(struct post *post, bool to_send, GError **error)
{
    const char *path = post->config->advise.sent;
    g_autofree char *folder = g_path_get_dirname(path);
    if (to_send)
        g_mkdir_with_parents(folder, 0750);
    int fd = open(path, O_CLOEXEC | (to_send ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY), 0640);
    if (fd < 0 && errno == ENOENT && !to_send)
        return true;
    post->log = fd >= 0 ? fdopen(fd, to_send ? "a+" : "r") : NULL;
    if (!post->log || (to_send && flock(fd, LOCK_EX) != 0))
        return file_fail(error, path, errno);
    g_autofree char *line = NULL;
    size_t room = 0;
    rewind(post->log);
    while (getline(&line, &room, post->log) > 0) {
        char *name = NULL;
        gsize when = g_ascii_strtoull(line, &name, 10);
        g_hash_table_insert(post->written, g_strdup(g_strstrip(name)), GSIZE_TO_POINTER(when));
    }
    return !ferror(post->log) || file_fail(error, path, errno);
}

bool post_open(struct post *post, const struct config *config, bool to_send, GError **error)
{
    *post = (struct post){config, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), NULL};
    if (to_send && !config->advise.from)
        return FAIL(error, "--mail needs advise.from, the sender, in %s", config->path);
    return (!config->advise.opt_out || read_opt_outs(post, config->advise.opt_out, error)) &&
           read_log(post, to_send, error);
}

void post_clear(struct post *post)
{
    g_clear_pointer(&post->opted_out, g_hash_table_unref);
    g_clear_pointer(&post->written, g_hash_table_unref);
    g_clear_pointer(&post->log, fclose);
}

char *post_withholds(const struct post *post, const struct person *person)
{
    g_autofree char *lower = g_ascii_strdown(person->user, -1);
    int64_t written = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(post->written, person->user));
    // A number stands for a user who is gone.
    if (!g_regex_match_simple("^(?!\\d+$)\\w[\\w.-]{0,63}$", person->user,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return g_strdup("this name makes no address");
    if (g_hash_table_contains(post->opted_out, lower))
        return g_strdup("opted out");
    if (written > 0 &&
        (double)(time(NULL) - written) < post->config->advise.quiet_days * DAY_SECONDS)
        return g_strconcat("written to on ", time_text(written, "%F").text, NULL);
    return person->saving.core_hours < post->config->advise.least_core_hours
               ? g_strdup("the saving is under advise.least_core_hours")
               : NULL;
}

// As RFC 2047 has it, unless it is ASCII.
static void add_words(GString *message, const char *text)
{
    if (g_str_is_ascii(text))
        g_string_append_printf(message, " %s", text);
    for (const char *at = text, *end; *at && !g_str_is_ascii(text); at = end) {
        end = g_utf8_offset_to_pointer(at, MIN(WORD_CHARACTERS, g_utf8_strlen(at, -1)));
        g_autofree char *word = g_base64_encode((const guchar *)at, (gsize)(end - at));
        g_string_append_printf(message, "%s =?UTF-8?B?%s?=", at == text ? "" : "\n", word);
    }
}

static GString *message_of(const struct config *config, const char *to, const struct letter *letter)
{
    g_autofree char *from = text_plain(config->advise.from);
    const char *address = strrchr(from, '<') ? strrchr(from, '<') : from;
    g_autofree char *name = g_strchomp(g_strndup(from, (gsize)(address - from)));
    GString *message = g_string_new("From:");
    if (name[0])
        add_words(message, name);
    g_string_append_printf(message, " %s\nTo: %s\nSubject:", address, to);
    add_words(message, letter->subject);
    g_string_append_printf(message,
                           "\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n"
                           "Content-Type: text/plain; charset=utf-8\n"
                           "Content-Transfer-Encoding: 8bit\n\n%s\n",
                           letter->body);
    return message;
}

static bool run_sendmail(const char *program, const char *to, const GString *message,
                         GError **error)
{
    const char *arguments[] = {program, "-oi", "--", to, NULL};
    int input = memfd_create("letter", MFD_CLOEXEC);
    GPid pid = 0;
    int status = 0;
    bool started = (pwrite(input, message->str, message->len, 0) == (ssize_t)message->len ||
                    file_fail(error, "the letter", errno)) &&
                   g_spawn_async_with_fds(NULL, (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                          NULL, NULL, &pid, input, STDERR_FILENO, -1, error);
    close(input);
    return started && ((waitpid(pid, &status, 0) == pid && status == 0) ||
                       FAIL(error, "%s did not take the letter to %s", program, to));
}

// The letter is noted first, so that a crash can cost one, but never repeat one.
bool post_send(struct post *post, const char *user, const struct letter *letter, GError **error)
{
    const struct config *config = post->config;
    g_autofree char *address = g_strjoin("@", user, config->advise.domain, NULL);
    g_autofree char *to = text_plain(address);
    g_autoptr(GString) message = message_of(config, to, letter);
    int fd = fileno(post->log);
    off_t size = lseek(fd, 0, SEEK_END);
    if ((dprintf(fd, "%" PRId64 " %s\n", (int64_t)time(NULL), user) > 0 && fsync(fd) == 0
             ? run_sendmail(config->advise.sendmail, to, message, error)
             : file_fail(error, config->advise.sent, errno)))
        return true;
    (void)!ftruncate(fd, size);
    return false;
}
