// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/places.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "spank/shim/objects.h"

enum {
    SITE_BUCKETS = 1 << SITE_BUCKETS_LOG2,
    REGION_BUCKETS = 2 * SLOT_REGIONS,
    // Regions' names leave this much of the text to the call sites' objects.
    OBJECTS_TEXT_BYTES = 4096,
};

struct site_table site_table;

static uint32_t text_used;

// Returns where the copy starts. The caller has made sure of the room.
static uint32_t add_text(const char *text, size_t most_bytes)
{
    uint32_t start = text_used;
    size_t length = strnlen(text, most_bytes - 1);
    memmove(measured.slot->text + start, text, length);
    text_used += (uint32_t)length + 1;
    return start;
}

// Where an object's path starts in the slot's text; SLOT_TEXT_BYTES if it does not fit.
static uint32_t object_text(const struct object *object)
{
    const struct slot *slot = measured.slot;
    const char *given = object->path[0] ? object->path : slot->executable;
    char path[SLOT_PATH_BYTES] = "";
    if (given[0] != '/' && getcwd(path, sizeof path - 1))
        path[strlen(path)] = '/';
    strncat(path, given, sizeof path - 1 - strlen(path));

    for (uint32_t i = slot->place_count; i-- > 0;)
        if (strcmp(slot->text + slot->places[i].text, path) == 0)
            return slot->places[i].text;

    char build_id[BUILD_ID_BYTES];
    if (text_used + sizeof path + sizeof build_id > SLOT_TEXT_BYTES)
        return SLOT_TEXT_BYTES;
    object_build_id(object, build_id);
    uint32_t start = add_text(path, sizeof path);
    add_text(build_id, sizeof build_id);
    return start;
}

COLD static unsigned add_site(enum call call, const void *site)
{
    struct slot *slot = measured.slot;
    struct object owner;
    int saved_errno = errno;
    uint32_t text = objects_owner((uintptr_t)site, &owner) ? object_text(&owner) : SLOT_TEXT_BYTES;
    errno = saved_errno;
    if (text == SLOT_TEXT_BYTES)
        return STATE_WORKING;

    slot->places[slot->place_count] =
        (struct slot_place){.offset = (uintptr_t)site - owner.base, .text = text, .call = call};
    return STATE_FIRST_PLACE + slot->place_count++;
}

unsigned place_search(enum call call, const void *site, uint64_t bucket)
{
    static unsigned buckets_used;
    while (site_table.sites[bucket] && site_table.sites[bucket] != site)
        bucket = (bucket + 1) % SITE_BUCKETS;

    if (!site_table.sites[bucket]) {
        if (buckets_used == SLOT_PLACES)
            return STATE_WORKING;
        buckets_used++;
        site_table.sites[bucket] = site;
        site_table.states[bucket] = (uint16_t)add_site(call, site);
    }
    return site_table.states[bucket];
}

static bool is_region(unsigned index, const char *name, bool kernel)
{
    const struct slot_region *region = &measured.slot->regions[index];
    return region->kernel == kernel &&
           strncmp(measured.slot->text + region->text, name, SLOT_NAME_BYTES - 1) == 0;
}

static unsigned add_region(const char *name, bool kernel)
{
    struct slot *slot = measured.slot;
    slot->regions[slot->region_count] =
        (struct slot_region){.text = add_text(name, SLOT_NAME_BYTES), .kernel = kernel};
    return slot->region_count++;
}

static uint64_t hash_name(const char *name)
{
    size_t length = strnlen(name, SLOT_NAME_BYTES - 1);
    uint64_t hash = length;
    uint64_t word = 0;
    for (; length >= sizeof word; name += sizeof word, length -= sizeof word) {
        __builtin_memcpy(&word, name, sizeof word);
        hash = (hash << 7 | hash >> 57) + word;
    }
    while (length-- > 0)
        hash = hash * 31 + (unsigned char)name[length];
    return scramble(hash);
}

static unsigned find_region(const char *name, bool kernel)
{
    static uint16_t buckets[REGION_BUCKETS];
    if (measured.slot->region_count == 0) { // at the index `kernel`, and in no bucket
        add_region("(other regions)", false);
        add_region("(other kernels)", true);
    }

    uint64_t bucket = hash_name(name) % REGION_BUCKETS;
    while (buckets[bucket] && !is_region(buckets[bucket], name, kernel))
        bucket = (bucket + 1) % REGION_BUCKETS;
    if (buckets[bucket])
        return buckets[bucket];
    if (measured.slot->region_count == SLOT_REGIONS ||
        text_used + SLOT_NAME_BYTES + OBJECTS_TEXT_BYTES > SLOT_TEXT_BYTES)
        return kernel;
    buckets[bucket] = (uint16_t)add_region(name, kernel);
    return buckets[bucket];
}

// Programs repeat their kernels in one order, so a comparison mostly does instead of a hash.
unsigned place_of_region(const char *name, bool kernel)
{
    static uint16_t successors[SLOT_REGIONS];
    static unsigned last;
    if (UNLIKELY(!successors[last] || !is_region(successors[last], name, kernel)))
        successors[last] = (uint16_t)find_region(name, kernel);
    last = successors[last];
    return last;
}
