// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/places.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "spank/shim/python.h"

enum {
    SITE_BUCKETS = 1 << SITE_BUCKETS_LOG2,
    REGION_BUCKETS = 2 * SLOT_REGIONS,
    // Regions' names leave this much of the text to the call sites' objects.
    OBJECTS_TEXT_BYTES = 4096,
    MOST_OBJECTS = 256,
    MOST_YIELDS = 10000,
};

// A site in mpi4py is kept under this tag, so that each call from it comes here, to be placed by
// the line of Python that made it. That line's key has the other.
#define TAG_MPI4PY (UINT64_C(0x40) << 56)
#define TAG_LINE (UINT64_C(0x80) << 56)
#define ADDRESS_BITS ((UINT64_C(1) << 56) - 1)

struct site_table site_table;

static uint32_t text_used;
static unsigned buckets_used;
static atomic_flag adding = ATOMIC_FLAG_INIT;

// If a signal handler stops the thread that adds, the others give up once, and do not wait again.
static bool begin_adding(void)
{
    static atomic_bool stuck;
    for (int yields = 0; atomic_flag_test_and_set(&adding); yields++) {
        if (stuck || yields == MOST_YIELDS) {
            stuck = true;
            return false;
        }
        sched_yield();
    }
    stuck = false;
    return true;
}

static void end_adding(void)
{
    atomic_flag_clear(&adding);
}

// Returns where the copy starts. The caller has made sure of the room.
static uint32_t add_text(const char *text, size_t most_bytes)
{
    uint32_t start = text_used;
    size_t length = strnlen(text, most_bytes - 1);
    memmove(measured.slot->text + start, text, length);
    text_used += (uint32_t)length + 1;
    return start;
}

static uint32_t object_text(const struct object *object)
{
    static uint16_t starts[MOST_OBJECTS];
    static unsigned count;
    const struct slot *slot = measured.slot;
    const char *given = object->path[0] ? object->path : slot->executable;
    char path[SLOT_PATH_BYTES] = "";
    if (given[0] != '/' && getcwd(path, sizeof path - 1))
        path[strlen(path)] = '/';
    strncat(path, given, sizeof path - 1 - strlen(path));

    for (unsigned i = 0; i < count; i++)
        if (strcmp(slot->text + starts[i], path) == 0)
            return starts[i];

    char build_id[BUILD_ID_BYTES];
    if (text_used + sizeof path + sizeof build_id > SLOT_TEXT_BYTES || count == MOST_OBJECTS)
        return SLOT_TEXT_BYTES;
    object_build_id(object, build_id);
    starts[count] = (uint16_t)add_text(path, sizeof path);
    add_text(build_id, sizeof build_id);
    return starts[count++];
}

uint32_t place_object_text(const struct object *object)
{
    if (!begin_adding())
        return SLOT_TEXT_BYTES;
    uint32_t text = object_text(object);
    end_adding();
    return text;
}

// The bucket that has a key, with or without a tag; else the one that it would go in.
static uint64_t find_bucket(const void *key, uintptr_t tag, uint64_t bucket)
{
    for (;; bucket = (bucket + 1) % SITE_BUCKETS) {
        uintptr_t known = (uintptr_t)__atomic_load_n(&site_table.sites[bucket], __ATOMIC_ACQUIRE);
        if (!known || (known | tag) == ((uintptr_t)key | tag))
            return bucket;
    }
}

// Another thread may have added it first.
static unsigned add_place(const void *key, uintptr_t tag, struct slot_place place)
{
    struct slot *slot = measured.slot;
    uint64_t bucket = find_bucket(key, tag, site_bucket(key));
    if (site_table.sites[bucket] || buckets_used == SLOT_PLACES)
        return site_table.sites[bucket] ? site_table.states[bucket] : STATE_WORKING;
    buckets_used++;
    site_table.states[bucket] = STATE_WORKING;
    if (place.text != SLOT_TEXT_BYTES) {
        slot->places[slot->place_count] = place;
        site_table.states[bucket] = (uint16_t)(STATE_FIRST_PLACE + slot->place_count++);
    }
    __atomic_store_n(&site_table.sites[bucket], (const void *)((uintptr_t)key | tag),
                     __ATOMIC_RELEASE);
    return site_table.states[bucket];
}

COLD static void add_site(unsigned call, const void *key)
{
    int saved_errno = errno;
    uintptr_t address = (uintptr_t)key & ADDRESS_BITS;
    struct object owner = {0};
    bool owned = objects_owner(address, &owner);
    bool in_mpi4py = owned && call < CALL_COUNT && python_calls_through(&owner);
    if (begin_adding()) {
        add_place(key, in_mpi4py ? TAG_MPI4PY : 0,
                  (struct slot_place){address - owner.base,
                                      owned ? object_text(&owner) : SLOT_TEXT_BYTES,
                                      .call = (uint16_t)call});
        end_adding();
    }
    errno = saved_errno;
}

COLD static unsigned add_line(unsigned call, const void *key, struct python_spot spot)
{
    struct python_line line;
    bool known = python_describe(spot, &line);
    if (!begin_adding())
        return STATE_WORKING;
    struct slot_place place = {known ? line.number : 0, SLOT_TEXT_BYTES, (uint16_t)call, 1};
    if (known && text_used + sizeof line + OBJECTS_TEXT_BYTES <= SLOT_TEXT_BYTES) {
        place.text = add_text(line.file, sizeof line.file);
        add_text(line.function, sizeof line.function);
    }
    unsigned state = add_place(key, 0, place);
    end_adding();
    return state;
}

// STATE_WORKING if it is not known.
static unsigned place_in_script(unsigned call)
{
    struct python_spot spot = python_spot();
    const void *key = (const void *)(TAG_LINE | (scramble(spot.identity + call) & ADDRESS_BITS));
    uint64_t bucket = find_bucket(key, 0, site_bucket(key));
    if (spot.code && site_table.sites[bucket] == key)
        return site_table.states[bucket];
    return spot.code && buckets_used < SLOT_PLACES ? add_line(call, key, spot) : STATE_WORKING;
}

unsigned place_search(unsigned call, const void *key, uint64_t bucket)
{
    bucket = find_bucket(key, TAG_MPI4PY, bucket);
    if (!site_table.sites[bucket] && buckets_used < SLOT_PLACES) {
        add_site(call, key);
        bucket = find_bucket(key, TAG_MPI4PY, bucket);
    }
    uintptr_t known = (uintptr_t)__atomic_load_n(&site_table.sites[bucket], __ATOMIC_ACQUIRE);
    if ((known | TAG_MPI4PY) != ((uintptr_t)key | TAG_MPI4PY))
        return STATE_WORKING;
    unsigned state = known & TAG_MPI4PY ? place_in_script(call) : STATE_WORKING;
    return state != STATE_WORKING ? state : site_table.states[bucket];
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
    if (UNLIKELY(!successors[last] || !is_region(successors[last], name, kernel)) &&
        begin_adding()) {
        successors[last] = (uint16_t)find_region(name, kernel);
        end_adding();
    }
    last = successors[last];
    return last;
}
