// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/places.h"

#include <string.h>

#include "schema/instant.h"
#include "spank/shim/objects.h"

enum { BUCKETS = 2 * SLOT_PLACES };

static struct {
    const void *site;
    unsigned state;
} buckets[BUCKETS];

static uint32_t text_used;

// Where a string starts in the slot's text, adding it if need be; SLOT_TEXT_BYTES if it won't fit.
static uint32_t intern(struct slot *slot, const char *text)
{
    uint32_t start = 0;
    for (; start < text_used; start += (uint32_t)strlen(slot->text + start) + 1)
        if (strcmp(slot->text + start, text) == 0)
            return start;

    size_t size = strlen(text) + 1;
    if (size > SLOT_TEXT_BYTES - start)
        return SLOT_TEXT_BYTES;
    memmove(slot->text + start, text, size);
    text_used += (uint32_t)size;
    return start;
}

static unsigned add_place(struct slot *slot, enum call call, const void *site)
{
    struct object owner;
    if (!objects_owner((uintptr_t)site, &owner))
        return STATE_WORKING;
    uint32_t text = intern(slot, owner.path[0] ? owner.path : slot->executable);
    if (text == SLOT_TEXT_BYTES)
        return STATE_WORKING;

    slot->places[slot->place_count] =
        (struct slot_place){.offset = (uintptr_t)site - owner.base, .text = text, .call = call};
    return STATE_FIRST_PLACE + slot->place_count++;
}

unsigned place_before_call(struct slot *slot, enum call call, const void *site)
{
    static unsigned buckets_used;
    uint64_t bucket = scramble((uintptr_t)site) % BUCKETS;
    while (buckets[bucket].site && buckets[bucket].site != site)
        bucket = (bucket + 1) % BUCKETS;

    if (!buckets[bucket].site) {
        if (buckets_used == SLOT_PLACES)
            return STATE_WORKING;
        buckets_used++;
        buckets[bucket].site = site;
        buckets[bucket].state = add_place(slot, call, site);
    }
    return buckets[bucket].state;
}
