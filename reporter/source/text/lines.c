// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/text/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 64 * 1024, BUFFER_BYTES = LINE_MOST_BYTES + 4 * BLOCK_BYTES };

struct lines {
    char *path;
    int fd;
    double file_bytes;
    double read_bytes;
    bool ended;
    char line_end;
    size_t number;
    GIConv utf16; // NULL for UTF-8
    size_t raw_size;
    char raw[BLOCK_BYTES];
    size_t start;
    size_t end;
    char text[BUFFER_BYTES + LINE_PADDING];
};

// Reads until the space is full or the file ends.
static bool read_block(struct lines *lines, char *space, size_t *used, size_t size, GError **error)
{
    while (*used < size && !lines->ended) {
        ssize_t count = read(lines->fd, space + *used, size - *used);
        if (count < 0)
            return FAIL(error, "%s: %s", lines->path, g_strerror(errno));
        lines->ended = count == 0;
        lines->read_bytes += (double)count;
        *used += (size_t)count;
    }
    return true;
}

static bool convert_raw(struct lines *lines, GError **error)
{
    char *in = lines->raw;
    char *out = lines->text + lines->end;
    size_t room = BUFFER_BYTES - 1 - lines->end;
    bool sound = g_iconv(lines->utf16, &in, &lines->raw_size, &out, &room) != (gsize)-1 ||
                 (errno == EINVAL && !lines->ended);
    memmove(lines->raw, in, lines->raw_size);
    lines->end = (size_t)(out - lines->text);
    return sound || FAIL(error, "%s: broken UTF-16 after line %zu", lines->path, lines->number);
}

static bool refill(struct lines *lines, GError **error)
{
    size_t kept = lines->end - lines->start;
    memmove(lines->text, lines->text + lines->start, kept);
    lines->start = 0;
    lines->end = kept;
    if (lines->utf16)
        return read_block(lines, lines->raw, &lines->raw_size, BLOCK_BYTES, error) &&
               convert_raw(lines, error);
    return read_block(lines, lines->text, &lines->end, kept + BLOCK_BYTES, error);
}

// By the byte-order mark, or else by where the first letter has its zero byte.
static const char *utf16_name(const char *start, size_t size)
{
    if (size < 2)
        return NULL;
    if (memcmp(start, "\xff\xfe", 2) == 0 || (start[0] && !start[1]))
        return "UTF-16LE";
    return memcmp(start, "\xfe\xff", 2) == 0 || (!start[0] && start[1]) ? "UTF-16BE" : NULL;
}

static bool detect_form(struct lines *lines, GError **error)
{
    const char *encoding = utf16_name(lines->text, lines->end);
    if (encoding) {
        lines->utf16 = g_iconv_open("UTF-8", encoding);
        lines->raw_size = lines->end;
        lines->end = 0;
        memcpy(lines->raw, lines->text, lines->raw_size);
        if (!convert_raw(lines, error))
            return false;
    }
    if (memchr(lines->text, '\0', MIN(lines->end, 64)))
        return FAIL(error, "%s: not a text file; unpack it, or save it as CSV", lines->path);
    if (lines->end >= 3 && memcmp(lines->text, "\xef\xbb\xbf", 3) == 0)
        lines->start = 3;
    bool returns_only =
        !memchr(lines->text, '\n', lines->end) && memchr(lines->text, '\r', lines->end);
    lines->line_end = returns_only ? '\r' : '\n';
    return true;
}

struct lines *lines_open(const char *path, GError **error)
{
    bool standard = strcmp(path, "-") == 0;
    int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_set(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }

    g_autoptr(Lines) lines = g_new0(struct lines, 1);
    struct stat status;
    lines->path = g_strdup(standard ? "standard input" : path);
    lines->fd = fd;
    lines->file_bytes =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? (double)status.st_size : NAN;
    return refill(lines, error) && detect_form(lines, error) ? g_steal_pointer(&lines) : NULL;
}

void lines_close(struct lines *lines)
{
    if (lines->utf16)
        g_iconv_close(lines->utf16);
    close(lines->fd);
    g_free(lines->path);
    g_free(lines);
}

char *lines_next(struct lines *lines, size_t *length, GError **error)
{
    char *end = NULL;
    while (
        !(end = memchr(lines->text + lines->start, lines->line_end, lines->end - lines->start)) &&
        !lines->ended && lines->end - lines->start <= LINE_MOST_BYTES)
        if (!refill(lines, error))
            return NULL;
    if (lines->start == lines->end)
        return NULL;

    char *line = lines->text + lines->start;
    lines->number++;
    *length = end ? (size_t)(end - line) : lines->end - lines->start;
    lines->start += *length + (end != NULL);
    if (*length > LINE_MOST_BYTES) {
        error_set(error, "%s:%zu: line over the limit of %d bytes", lines->path, lines->number,
                  LINE_MOST_BYTES);
        return NULL;
    }
    // Besides a carriage return, DOS ends a file with a control-Z.
    while (*length > 0 && (line[*length - 1] == '\r' || line[*length - 1] == '\x1a'))
        --*length;
    line[*length] = '\0';
    return line;
}

char **lines_preview(const struct lines *lines, unsigned most)
{
    GPtrArray *copies = g_ptr_array_new();
    const char *limit = lines->text + lines->end;
    for (const char *line = lines->text + lines->start; line < limit && copies->len < most;) {
        const char *end = memchr(line, lines->line_end, (size_t)(limit - line));
        size_t length = (size_t)((end ? end : limit) - line);
        g_ptr_array_add(copies, g_strndup(line, length - (length > 0 && line[length - 1] == '\r')));
        line += length + 1;
    }
    g_ptr_array_add(copies, NULL);
    return (char **)g_ptr_array_free(copies, false);
}

const char *lines_path(const struct lines *lines)
{
    return lines->path;
}

size_t lines_number(const struct lines *lines)
{
    return lines->number;
}

double lines_progress(const struct lines *lines)
{
    return lines->read_bytes / lines->file_bytes;
}

char *text_as_utf8(const char *text)
{
    if (g_utf8_validate(text, -1, NULL))
        return g_strdup(text);
    char *converted = g_convert(text, -1, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
    return converted ? converted : g_utf8_make_valid(text, -1);
}
