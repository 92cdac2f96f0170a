// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/sampler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "spank/shim/objects.h"
#include "spank/shim/places.h"

enum {
    PERIOD_NS =
        SAMPLE_MS * 1000 * 1000 + 13 * 1000, // so that it keeps no step with a program's timer
    RING_BYTES = 16 * 1024,
    LEAST_BATCH = 32,
    MOST_STARTS = 16,
    // Rings count against the memory that a user may lock, which the user's own perf needs too.
    LEAST_LOCKABLE_BYTES = 8 * 1024 * 1024,
};

struct sample {
    struct perf_event_header header;
    uint64_t address;
};

struct sampler rank_sampler;

static size_t page_bytes(void)
{
    return (size_t)getpagesize();
}

static size_t data_bytes(void)
{
    return page_bytes() > RING_BYTES ? page_bytes() : RING_BYTES;
}

static uint32_t cpu_ms(void)
{
    return (uint32_t)(clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1000000);
}

// A filter of system calls may answer this one by killing the process.
static void *open_ring(void)
{
    struct rlimit lockable;
    if (syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0) > 0 ||
        getrlimit(RLIMIT_MEMLOCK, &lockable) != 0 || lockable.rlim_cur < LEAST_LOCKABLE_BYTES)
        return NULL;
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = PERF_ATTR_SIZE_VER0,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = PERIOD_NS,
                                    .sample_type = PERF_SAMPLE_IP,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return NULL;
    void *ring = mmap(NULL, page_bytes() + data_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    syscall(SYS_close, fd);
    return ring == MAP_FAILED ? NULL : ring;
}

void sampler_start(struct sampler *sampler, struct spots *spots)
{
    int saved_errno = errno;
    sampler_finish(sampler);
    if (sampler->ring)
        munmap(sampler->ring, page_bytes() + data_bytes());
    bool wanted = !(measured.left_out >> LEAVE_OUT_SAMPLES & 1) && sampler->starts < MOST_STARTS;
    *sampler = (struct sampler){wanted ? open_ring() : NULL, spots, &gate, cpu_ms(),
                                .starts = (uint16_t)(sampler->starts + wanted)};
    spots->state = sampler->ring ? SAMPLING_ON : wanted ? SAMPLING_REFUSED : SAMPLING_OFF;
    errno = saved_errno;
}

// With no room, the least spot gives its time to another of its function, if there is one.
static void add_spot(struct spots *spots, struct spot new)
{
    struct spot *end = spots->all + SPOT_COUNT;
    struct spot *least = spots->all;
    for (struct spot *spot = spots->all; spot < end && least->ms > 0; spot++) {
        if (spot->ms > 0 && (spot->offset ^ new.offset) >> SPOT_BYTES_LOG2 == 0 &&
            spot->function == new.function && spot->text == new.text) {
            spot->ms += new.ms;
            return;
        }
        least = spot->ms < least->ms ? spot : least;
    }
    for (struct spot *heir = spots->all; heir < end && least->ms > 0; heir++) {
        if (heir != least && heir->function == least->function && heir->text == least->text) {
            heir->ms += least->ms;
            break;
        }
    }
    *least = new;
}

struct batch {
    struct spots *spots;
    const char *data;
    uint64_t mask;
    uint64_t from;
    uint64_t to;
    uint32_t each_ms;
};

// Records are whole words, and one may wrap around.
static bool add_samples_in(const struct object *object, void *context)
{
    const struct batch *batch = context;
    struct span code = object_code(object);
    uint32_t text = SLOT_TEXT_BYTES;
    struct perf_event_header header = {.size = 1};
    for (uint64_t at = batch->from; at < batch->to && header.size > 0; at += header.size) {
        header = *(const struct perf_event_header *)(batch->data + (at & batch->mask));
        uint64_t address = *(const uint64_t *)(batch->data + ((at + sizeof header) & batch->mask));
        if (header.type != PERF_RECORD_SAMPLE || address < code.from || address >= code.to ||
            address - object->base > UINT32_MAX)
            continue;
        text = text == SLOT_TEXT_BYTES ? place_object_text(object) : text;
        if (text == SLOT_TEXT_BYTES)
            break;
        add_spot(batch->spots,
                 (struct spot){text, (uint32_t)(object_function_at(object, address) - object->base),
                               (uint32_t)(address - object->base), batch->each_ms});
    }
    return false;
}

// A ring that has filled stands for all of the thread's CPU time since it was last emptied.
static void empty_ring(struct sampler *sampler, uint64_t least_count, bool is_own)
{
    struct perf_event_mmap_page *ring = sampler->ring;
    if (!ring ||
        __atomic_load_n(&ring->data_head, __ATOMIC_RELAXED) - ring->data_tail <
            least_count * sizeof(struct sample) ||
        atomic_exchange(&sampler->busy, true))
        return;
    int saved_errno = errno;
    struct batch batch = {sampler->spots,
                          (const char *)ring + page_bytes(),
                          data_bytes() - 1,
                          ring->data_tail,
                          __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE),
                          SAMPLE_MS};
    uint32_t count = (uint32_t)((batch.to - batch.from) / sizeof(struct sample));
    if (is_own) {
        uint32_t before_ms = sampler->cpu_ms;
        sampler->cpu_ms = cpu_ms();
        if (count + 4 > data_bytes() / sizeof(struct sample))
            batch.each_ms = (sampler->cpu_ms - before_ms + count / 2) / count;
    }
    objects_find(add_samples_in, &batch);
    __atomic_store_n(&ring->data_tail, batch.to, __ATOMIC_RELEASE);
    errno = saved_errno;
    sampler->busy = false;
}

void sampler_visit(struct sampler *sampler)
{
    if (sampler_is_own(sampler))
        empty_ring(sampler, LEAST_BATCH, true);
}

void sampler_finish(struct sampler *sampler)
{
    empty_ring(sampler, 1, sampler_is_own(sampler));
}
