// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/caliper/cali_record.h"

static const char *const keys[CALI_KEY_COUNT] = {"__rec", "ref", "attr", "data", "id", "parent"};

static const bool is_special[256] = {['\0'] = true, [','] = true, ['='] = true, ['\\'] = true};

// Ends the word at `*at` with a NUL, moves past it, and returns the character that ended it.
static inline char cut_word(char **at)
{
    char *from = *at;
    while (!is_special[(unsigned char)*from])
        from++;
    char *to = from;
    for (; *from == '\\' ? from[1] : !is_special[(unsigned char)*from]; from++, to++) {
        bool escaped = *from == '\\';
        from += escaped;
        *to = (char)(escaped && *from == 'n' ? '\n' : *from);
    }
    char end = *from;
    *to = '\0';
    *at = from + 1;
    return end;
}

bool cali_record_cut(struct cali_record *record, char *line, size_t length, GError **error)
{
    memset(record->counts, 0, sizeof record->counts);
    char *at = line;
    char end = ',';
    while (end == ',') {
        const char *name = at;
        enum cali_key key = 0;
        end = cut_word(&at);
        while (key < CALI_KEY_COUNT && (keys[key][0] != name[0] || strcmp(keys[key], name) != 0))
            key++;
        while (end == '=') {
            const char *item = at;
            end = cut_word(&at);
            if (key == CALI_KEY_COUNT)
                continue;
            if (record->counts[key] == CALI_MOST_ITEMS)
                return FAIL(error, "over the limit of %d items in a field", CALI_MOST_ITEMS);
            record->items[key][record->counts[key]++] = item;
        }
    }
    if (end == '\\')
        return FAIL(error, "the line ends in a backslash");
    if (at <= line + length)
        return FAIL(error, "the line holds a NUL byte");
    return record->counts[CALI_REC] == 1 || FAIL(error, "not a Caliper record: it has no __rec=");
}

bool cali_number(const char *text, uint64_t most, const char *what, uint64_t *value, GError **error)
{
    uint64_t number = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && number <= most; at++)
        number = 10 * number + (uint64_t)(*at - '0');
    *value = number;
    if (at > text && !*at && number <= most)
        return true;
    return FAIL(error, "%s '%.40s' is not a whole number up to %" G_GUINT64_FORMAT, what, text,
                most);
}
