// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/sensor.h"

#include <math.h>

#include "schema/abi/clock.h"
#include "schema/sensors/driver.h"

#define MS INT64_C(1000000)
#define POLL_NS (2 * MS)
#define STAMPED_POLL_NS (20 * MS)
#define MOST_SHARPENING_NS (250 * MS)
#define MOST_READING_NS (250 * MS) // a slower reading of a counter cannot be dated
#define LEAST_FROZEN_NS (900 * MS)
#define MOST_GAUGE_GAP_NS (90 * NS_PER_SECOND)

enum { UPDATES_FOR_A_FIGURE = 5, READINGS_PER_WRAP = 4 };

static const struct driver *const drivers[SENSOR_COUNT] = {
    [SENSOR_CRAY] = &cray_driver, [SENSOR_HWMON_METER] = &hwmon_meter_driver,
    [SENSOR_RAPL] = &rapl_driver, [SENSOR_HWMON_SOCKETS] = &hwmon_sockets_driver,
    [SENSOR_NVML] = &nvml_driver,
};

struct sensor {
    const struct driver *driver;
    int64_t (*wait)(int64_t ns);
    struct device device;
    bool has_gauge;

    struct sample first;   // since the sensor last restarted
    struct sample last;    // the last that was believed
    struct sample doubted; // a later one that was not: a glitch, or the first after a reset
    int64_t unchanged_ns;  // when `last` was last read again
};

static int64_t really_wait(int64_t ns)
{
    if (ns > 0)
        g_usleep((gulong)(ns / 1000));
    return clock_ns(CLOCK_MONOTONIC);
}

struct sensor *sensor_open(enum sensor_id id, const struct sensor_site *site, bool *try_again)
{
    struct sensor *sensor = g_new0(struct sensor, 1);
    sensor->driver = drivers[id];
    sensor->wait = site->wait ? site->wait : really_wait;
    sensor->device.sysfs.root = site->sysfs_root;
    sensor->device.nvml_library = site->nvml_library;
    bool found = sensor->driver->find(&sensor->device);
    *try_again = sensor->device.sysfs.incomplete;
    if (!found || *try_again) {
        sensor_close(sensor);
        return NULL;
    }
    for (size_t i = 0; i < sensor->device.channel_count; i++)
        sensor->has_gauge |= sensor->device.channels[i].gauge;
    return sensor;
}

void sensor_close(struct sensor *sensor)
{
    if (sensor->driver->close)
        sensor->driver->close(&sensor->device);
    for (size_t i = 0; i < sensor->device.channel_count; i++)
        g_free(sensor->device.channels[i].path);
    g_free(sensor);
}

struct sensor_facts sensor_facts(const struct sensor *sensor)
{
    const struct device *device = &sensor->device;
    double period_ns = 3600e9;
    for (size_t i = 0; i < device->channel_count; i++) {
        double microjoules = (double)device->channels[i].range * (double)device->channels[i].scale;
        if (microjoules > 0)
            period_ns =
                MIN(period_ns, microjoules * 1e3 / sensor->driver->most_watts / READINGS_PER_WRAP);
    }
    return (struct sensor_facts){sensor->driver->name, device->covers,
                                 UPDATES_FOR_A_FIGURE * device->update_ns,
                                 MAX((int64_t)period_ns, 10 * MS)};
}

// A reading is up to one update old. Its time stamp says how old, if that agrees with this node's
// clock; else the count of updates since the last reading does.
static void date_sample(const struct sensor *sensor, struct sample *sample)
{
    int64_t update_ns = sensor->device.update_ns;
    double age_ns = (double)clock_ns(CLOCK_REALTIME) - (double)sample->stamp_us * 1e3;
    sample->exact = age_ns > (double)-POLL_NS && age_ns < (double)(3 * update_ns);
    sample->at_ns = sample->read_ns - (sample->exact ? (int64_t)MAX(age_ns, 0) : 0);

    const struct sample *first = &sensor->first;
    const struct sample *last = &sensor->last;
    if (sample->exact || !first->read_ns || sample->freshness <= first->freshness ||
        sample->freshness < last->freshness)
        return;
    // The nominal period is the better guess until the count of updates belies it.
    double ticks = (double)(sample->freshness - first->freshness);
    double tick_ns = (double)(sample->read_ns - first->read_ns) / ticks;
    if (fabs(tick_ns - (double)update_ns) * ticks <= (double)update_ns)
        tick_ns = (double)update_ns;
    double guess_ns = (double)(last->at_ns - sample->read_ns) +
                      tick_ns * (double)(sample->freshness - last->freshness);
    sample->at_ns += (int64_t)CLAMP(guess_ns, (double)-update_ns, 0);
}

static bool take_sample(struct sensor *sensor, int64_t delay_ns, struct sample *sample)
{
    int64_t begun_ns = sensor->wait(delay_ns);
    *sample = (struct sample){0};
    sensor->device.sysfs.incomplete = false;
    bool read = sensor->driver->read(&sensor->device, sample) && !sensor->device.sysfs.incomplete;
    sample->read_ns = sensor->wait(0);
    date_sample(sensor, sample);
    return read && (sensor->has_gauge || sample->read_ns - begun_ns < MOST_READING_NS);
}

// The energy from one sample to another. False unless every channel is believable.
static bool advance(const struct sensor *sensor, const struct sample *from, const struct sample *to,
                    double *microjoules)
{
    const struct device *device = &sensor->device;
    int64_t elapsed_ns = to->read_ns - from->read_ns;
    double most_microwatts = sensor->driver->most_watts * 1e6;
    double most = most_microwatts * (double)(elapsed_ns + device->update_ns) / 1e9;
    bool believable = from->read_ns != 0 && from->startup == to->startup;

    *microjoules = 0;
    for (size_t i = 0; i < device->channel_count; i++) {
        const struct channel *channel = &device->channels[i];
        uint64_t before = from->values[i];
        uint64_t after = to->values[i];
        double scale = (double)channel->scale;
        if (channel->gauge) {
            believable &= MIN(before, after) > 0 && elapsed_ns < MOST_GAUGE_GAP_NS &&
                          (double)MAX(before, after) * scale <= most_microwatts;
            *microjoules += ((double)before + (double)after) / 2 * scale * (double)elapsed_ns / 1e9;
            continue;
        }
        double added = (double)(after - before + (after < before ? channel->range : 0)) * scale;
        believable &=
            added <= most &&
            (!channel->range || (after <= channel->range && most < (double)channel->range * scale));
        *microjoules += added;
    }
    return believable;
}

static void restart_at(struct sensor *sensor, const struct sample *sample)
{
    sensor->first = sensor->last = *sample;
    sensor->doubted.read_ns = 0;
    sensor->unchanged_ns = 0;
}

struct sample sensor_last(const struct sensor *sensor)
{
    return sensor->last;
}

void sensor_resume(struct sensor *sensor, const struct sample *last)
{
    if (!sensor->has_gauge)
        restart_at(sensor, last);
}

static bool was_frozen(const struct sensor *sensor)
{
    return sensor->unchanged_ns - sensor->last.read_ns >
           MAX(LEAST_FROZEN_NS, UPDATES_FOR_A_FIGURE * sensor->device.update_ns);
}

// After a sample that was not believed, the next one shows which of the two to go on from.
static void accept(struct sensor *sensor, struct sample sample, GArray *spans)
{
    double microjoules = 0;
    double since_doubted = 0;
    bool follows_last = advance(sensor, &sensor->last, &sample, &microjoules);
    bool follows_doubted = advance(sensor, &sensor->doubted, &sample, &since_doubted);

    if (follows_doubted && !follows_last) {
        restart_at(sensor, &sensor->doubted);
        microjoules = since_doubted;
    } else if (!sensor->last.read_ns || follows_doubted ||
               (follows_last && microjoules > 0 && was_frozen(sensor))) {
        restart_at(sensor, &sample);
        return;
    } else if (!follows_last) {
        sensor->doubted = sample;
        return;
    } else if (microjoules == 0 && !sample.exact) {
        sensor->unchanged_ns = sample.read_ns;
        return;
    }

    if (microjoules > 0)
        sample.at_ns = MAX(sample.at_ns, sensor->last.at_ns + 1);
    struct energy_span span = {sensor->last.at_ns, sample.at_ns, microjoules};
    if (span.to_ns > span.from_ns &&
        (microjoules > 0 || span.to_ns - span.from_ns <= sensor->device.update_ns))
        g_array_append_val(spans, span);
    sensor->last = sample;
    sensor->doubted.read_ns = 0;
}

static bool await_update(struct sensor *sensor, const struct sample *old, int64_t until_ns,
                         struct sample *sample)
{
    while (take_sample(sensor, old->stamp_us && old->exact ? STAMPED_POLL_NS : POLL_NS, sample)) {
        if (sample->values[0] != old->values[0])
            return true;
        if (sample->read_ns > until_ns)
            break;
    }
    return false;
}

// Seeing two updates happen gives their period, and so the time of the one before.
void sensor_read(struct sensor *sensor, bool sharp, GArray *spans)
{
    struct sample samples[3];
    if (!take_sample(sensor, 0, &samples[0]))
        return;
    bool stamped = samples[0].exact;
    size_t wanted = !sharp || sensor->has_gauge ? 1 : stamped ? 2 : 3;
    size_t count = 1;
    while (count < wanted && await_update(sensor, &samples[count - 1],
                                          samples[0].read_ns + MOST_SHARPENING_NS, &samples[count]))
        count++;

    for (size_t i = 1; !stamped && i < count; i++)
        samples[i].at_ns = samples[i].read_ns - POLL_NS / 2;
    if (count == 3) {
        samples[0].at_ns = MIN(2 * samples[1].at_ns - samples[2].at_ns, samples[0].read_ns);
        samples[0].exact = true;
    }
    for (size_t i = 0; i < count; i++)
        accept(sensor, samples[i], spans);
}
