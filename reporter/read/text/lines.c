// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/text/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unistd.h>

#include "schema/base/file.h"

enum { BLOCK_BYTES = 64 * 1024, BUFFER_BYTES = LINE_MOST_BYTES + 5 * BLOCK_BYTES };

struct lines {
    char *path;
    int fd;
    double file_bytes;
    double read_bytes;
    bool ended;
    char line_end;
    size_t number;
    bool unended;         // the last line read has no line end
    bool replaced;        // some bytes were not text
    size_t replaced_line; // the first such
    UConverter *decoder;
    UConverter *encoder;
    UChar pivot[1024];
    UChar *pivot_start;
    UChar *pivot_end;
    size_t raw_size;
    char raw[BLOCK_BYTES];
    size_t start;
    size_t end;
    char text[BUFFER_BYTES + LINE_PADDING];
};

// Reads until the block is full or the file ends.
static bool read_block(struct lines *lines, GError **error)
{
    for (lines->raw_size = 0; lines->raw_size < BLOCK_BYTES && !lines->ended;) {
        ssize_t count =
            read(lines->fd, lines->raw + lines->raw_size, BLOCK_BYTES - lines->raw_size);
        if (count < 0)
            return file_fail(error, lines->path, errno);
        lines->ended = count == 0;
        lines->read_bytes += (double)count;
        lines->raw_size += (size_t)count;
    }
    return true;
}

static void replace_bytes(const void *lines, UConverterToUnicodeArgs *arguments, const char *bytes,
                          int32_t length, UConverterCallbackReason reason, UErrorCode *status)
{
    ((struct lines *)lines)->replaced |= reason <= UCNV_IRREGULAR;
    UCNV_TO_U_CALLBACK_SUBSTITUTE(NULL, arguments, bytes, length, reason, status);
}

// ICU would copy such a block a byte at a time, for a seventh of a report's time.
static bool is_plain_ascii(const struct lines *lines)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        bits |= (uint8_t)lines->raw[i];
    return !(bits & 0x80) && ucnv_getType(lines->decoder) == UCNV_UTF8 &&
           ucnv_toUCountPending(lines->decoder, &(UErrorCode){0}) == 0;
}

// Appends the block to the text that has not been read.
static bool decode_block(struct lines *lines, GError **error)
{
    UErrorCode status = U_ZERO_ERROR;
    const char *in = lines->raw;
    char *out = lines->text + (lines->end - lines->start);
    memmove(lines->text, lines->text + lines->start, lines->end - lines->start);
    if (is_plain_ascii(lines))
        out = mempcpy(out, in, lines->raw_size);
    else
        ucnv_convertEx(lines->encoder, lines->decoder, &out, lines->text + BUFFER_BYTES - 1, &in,
                       in + lines->raw_size, lines->pivot, &lines->pivot_start, &lines->pivot_end,
                       lines->pivot + G_N_ELEMENTS(lines->pivot), false, (UBool)lines->ended,
                       &status);
    lines->start = 0;
    lines->end = (size_t)(out - lines->text);
    return U_SUCCESS(status) || FAIL(error, "%s: %s", lines->path, u_errorName(status));
}

// The number of the line that holds a byte which has not been read.
static size_t line_at(const struct lines *lines, const char *place)
{
    size_t number = lines->number + 1;
    for (const char *at = lines->text + lines->start; at < place; at++)
        number += *at == lines->line_end;
    return number;
}

static void find_replaced_line(struct lines *lines)
{
    if (lines->replaced && !lines->replaced_line)
        lines->replaced_line = line_at(lines, memmem(lines->text, lines->end, "\ufffd", 3));
}

static bool start_text(struct lines *lines, GError **error)
{
    UErrorCode status = U_ZERO_ERROR;
    const char *marked =
        ucnv_detectUnicodeSignature(lines->raw, (int32_t)lines->raw_size, NULL, &status);
    lines->decoder = ucnv_open(marked ? marked : "UTF-8", &status);
    lines->encoder = ucnv_open("UTF-8", &status);
    ucnv_setToUCallBack(lines->decoder, replace_bytes, lines, NULL, NULL, &status);
    lines->pivot_start = lines->pivot_end = lines->pivot;
    if (U_FAILURE(status))
        return FAIL(error, "%s: %s", lines->path, u_errorName(status));
    if (!decode_block(lines, error))
        return false;

    bool returns_only =
        !memchr(lines->text, '\n', lines->end) && memchr(lines->text, '\r', lines->end);
    lines->line_end = returns_only ? '\r' : '\n';
    find_replaced_line(lines);
    const char *nul = memchr(lines->text, '\0', MIN(lines->end, 64));
    return !nul || FAIL(error,
                        "%s: not a text file, as line %zu has a NUL byte; unpack it, or save it "
                        "as UTF-8 text",
                        lines->path, line_at(lines, nul));
}

static bool refill(struct lines *lines, GError **error)
{
    if (!read_block(lines, error) || !decode_block(lines, error))
        return false;
    find_replaced_line(lines);
    return true;
}

// Files that are joined have a byte-order mark each.
static size_t mark_length(const char *line, size_t length)
{
    return length >= 3 && memcmp(line, "\ufeff", 3) == 0 ? 3 : 0;
}

struct lines *lines_open(const char *path, GError **error)
{
    bool standard = strcmp(path, "-") == 0;
    int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        file_fail(error, path, errno);
        return NULL;
    }

    g_autoptr(Lines) lines = g_new0(struct lines, 1);
    struct stat status;
    lines->path = g_strdup(standard ? "standard input" : path);
    lines->fd = fd;
    lines->file_bytes =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? (double)status.st_size : NAN;
    return read_block(lines, error) && start_text(lines, error) ? g_steal_pointer(&lines) : NULL;
}

void lines_close(struct lines *lines)
{
    ucnv_close(lines->decoder);
    ucnv_close(lines->encoder);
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
    lines->unended = !end && line[*length - 1] != '\r';
    if (*length > LINE_MOST_BYTES) {
        error_set(error, "%s:%zu: line over the limit of %d bytes", lines->path, lines->number,
                  LINE_MOST_BYTES);
        return NULL;
    }
    // Besides a carriage return, DOS ends a file with a control-Z.
    while (*length > 0 && (line[*length - 1] == '\r' || line[*length - 1] == '\x1a'))
        --*length;
    line[*length] = '\0';
    size_t mark = mark_length(line, *length);
    *length -= mark;
    return line + mark;
}

char **lines_preview(const struct lines *lines, unsigned most)
{
    GPtrArray *copies = g_ptr_array_new();
    const char *limit = lines->text + lines->end;
    for (const char *line = lines->text + lines->start; line < limit && copies->len < most;) {
        line += mark_length(line, (size_t)(limit - line));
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

bool lines_may_be_cut(const struct lines *lines)
{
    return lines->unended;
}

bool lines_check_text(const struct lines *lines, GError **error)
{
    return !lines->replaced ||
           FAIL(error, "%s:%zu: bytes that are not text; save the file as UTF-8", lines->path,
                lines->replaced_line);
}
