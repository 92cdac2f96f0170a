// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/meters.h"

#include "schema/abi/clock.h"
#include "schema/sensors/poller.h"

#define SEARCH_PERIOD_NS (60 * NS_PER_SECOND)
#define MOST_EVEN_GAP_NS (2 * NS_PER_SECOND)
#define RETRY_NS (NS_PER_SECOND / 4)
#define MOST_STRETCHED_PERIOD_NS (10 * NS_PER_SECOND)
#define LEAST_WINDOW_NS (NS_PER_SECOND / 2)

// A device that is costly to read is read less often, to keep it to this part of a core.
enum { PERIODS_PER_READING_TIME = 4000 };

struct pace {
    int64_t sample_ns;
    int64_t cost_ns; // of a reading, smoothed
};

// These three belong to their threads, which may outlive the configuration.
struct sensor_device {
    enum sensor_id id;
    char *sysfs_root;
    char *nvml_library;
    struct pace pace;
    struct sensor *sensor;
    int64_t next_search_ns;
    struct sample resumed;
};

struct port_device {
    struct pace pace;
    struct ports *ports;
    bool owes_whole; // a whole reading was asked for, and has not succeeded yet
};

struct gpu_device {
    char *sysfs_root;
    char *nvml_library;
    struct pace pace;
    struct gpus *gpus;
    int64_t read_ns; // when it last answered; 0 if it did not
};

// A sensor's latest power, over at least LEAST_WINDOW_NS.
struct gauge {
    struct sensor_facts facts;
    double watts;
    int64_t at_ns;
    int64_t window_ns;
    double window_microjoules;
};

struct meters {
    int64_t stale_ns;
    bool simulated;
    struct poller *sensors[SENSOR_COUNT];
    struct poller *ports;
    struct poller *gpus;
    struct gauge gauges[SENSOR_COUNT];
};

static int64_t next_wait_ns(struct pace *pace, bool poked, int64_t cpu_before_ns)
{
    if (!poked)
        pace->cost_ns += (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns - pace->cost_ns) / 16;
    return MAX(pace->sample_ns,
               MIN(pace->cost_ns * PERIODS_PER_READING_TIME, MOST_STRETCHED_PERIOD_NS));
}

static int64_t read_sensor(void *data, bool poked, GArray *readings)
{
    struct sensor_device *device = data;
    if (!device->sensor && clock_ns(CLOCK_MONOTONIC) >= device->next_search_ns) {
        bool try_again = false;
        device->sensor = sensor_open(
            device->id, &(struct sensor_site){device->sysfs_root, device->nvml_library, NULL},
            &try_again);
        if (try_again)
            return RETRY_NS;
        device->next_search_ns = clock_ns(CLOCK_MONOTONIC) + SEARCH_PERIOD_NS;
        if (device->sensor)
            sensor_resume(device->sensor, &device->resumed);
    }
    if (!device->sensor)
        return SEARCH_PERIOD_NS;

    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct sensor_facts facts = sensor_facts(device->sensor);
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct energy_span));
    sensor_read(device->sensor, poked, spans);
    for (guint i = 0; i < spans->len; i++) {
        struct meter_reading reading = {facts, .span = g_array_index(spans, struct energy_span, i)};
        reading.uneven =
            reading.span.from_ns == device->resumed.at_ns &&
            reading.span.to_ns - reading.span.from_ns > device->pace.sample_ns + MOST_EVEN_GAP_NS;
        if (sensor_last(device->sensor).at_ns == reading.span.to_ns)
            reading.until = sensor_last(device->sensor);
        g_array_append_val(readings, reading);
    }
    int64_t wait_ns = next_wait_ns(&device->pace, poked, cpu_ns);
    return MIN(wait_ns, facts.period_ns);
}

static void close_sensor(void *data)
{
    struct sensor_device *device = data;
    g_clear_pointer(&device->sensor, sensor_close);
    g_free(device->sysfs_root);
    g_free(device->nvml_library);
    g_free(device);
}

static int64_t read_ports(void *data, bool poked, GArray *readings)
{
    struct port_device *device = data;
    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    bool whole = poked || device->owes_whole;
    struct port_reading reading = ports_read(device->ports, whole);
    g_array_append_val(readings, reading);
    device->owes_whole = whole && !reading.whole;
    return device->owes_whole ? RETRY_NS : next_wait_ns(&device->pace, whole, cpu_ns);
}

static void close_ports(void *data)
{
    ports_free(((struct port_device *)data)->ports);
    g_free(data);
}

// A GPU tells of the last second at most, so a reading after a long silence stands for no more.
static int64_t read_gpus(void *data, bool poked, GArray *readings)
{
    struct gpu_device *device = data;
    if (!device->gpus)
        device->gpus = gpus_open(device->sysfs_root, device->nvml_library);
    if (!device->gpus)
        return SEARCH_PERIOD_NS;
    int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct gpu_reading reading = {device->read_ns, .to_ns = clock_ns(CLOCK_MONOTONIC)};
    bool read = gpus_read(device->gpus, &reading);
    if (read && reading.to_ns - reading.from_ns < device->pace.sample_ns + MOST_STRETCHED_PERIOD_NS)
        g_array_append_val(readings, reading);
    device->read_ns = read ? reading.to_ns : 0;
    return next_wait_ns(&device->pace, poked, cpu_ns);
}

static void close_gpus(void *data)
{
    struct gpu_device *device = data;
    g_clear_pointer(&device->gpus, gpus_close);
    g_free(device->sysfs_root);
    g_free(device->nvml_library);
    g_free(device);
}

static struct poller *start_gpus(const struct config *config, struct pace pace)
{
    struct gpu_device *device = g_new(struct gpu_device, 1);
    *device = (struct gpu_device){g_strdup(config->node.sysfs_root),
                                  g_strdup(config->node.nvml_library), .pace = pace};
    return poller_start(
        (struct polled){device, read_gpus, close_gpus, sizeof(struct gpu_reading), NULL});
}

struct meters *meters_start(const struct config *config, bool energy,
                            const struct sample resumed[SENSOR_COUNT])
{
    struct pace pace = {.sample_ns = (int64_t)(config->node.sample_seconds * 1e9)};
    struct meters *meters = g_new0(struct meters, 1);
    meters->stale_ns = 2 * pace.sample_ns + MOST_STRETCHED_PERIOD_NS;
    meters->simulated = config->node.simulated_sensors;
    for (int id = 0; energy && id < SENSOR_COUNT; id++) {
        struct sensor_device *device = g_new(struct sensor_device, 1);
        *device = (struct sensor_device){(enum sensor_id)id, g_strdup(config->node.sysfs_root),
                                         g_strdup(config->node.nvml_library), .pace = pace};
        if (resumed)
            device->resumed = resumed[id];
        meters->sensors[id] = poller_start(
            (struct polled){device, read_sensor, close_sensor, sizeof(struct meter_reading), NULL});
    }
    meters->gpus = energy ? start_gpus(config, pace) : NULL;
    struct port_device *device = g_new(struct port_device, 1);
    *device = (struct port_device){pace, .ports = ports_new(config->node.sysfs_root)};
    meters->ports = poller_start((struct polled){device, read_ports, close_ports,
                                                 sizeof(struct port_reading), port_reading_clear});
    return meters;
}

void meters_stop(struct meters *meters)
{
    for (int id = 0; id < SENSOR_COUNT; id++)
        g_clear_pointer(&meters->sensors[id], poller_stop);
    g_clear_pointer(&meters->gpus, poller_stop);
    poller_stop(meters->ports);
    g_free(meters);
}

void meters_poke_ports(struct meters *meters)
{
    poller_poke(meters->ports);
}

void meters_poke(struct meters *meters)
{
    meters_poke_ports(meters);
    for (int id = 0; id < SENSOR_COUNT && meters->sensors[id]; id++)
        poller_poke(meters->sensors[id]);
}

static void move_gauge(struct gauge *gauge, const struct meter_reading *reading)
{
    gauge->window_ns += reading->span.to_ns - reading->span.from_ns;
    gauge->window_microjoules += reading->span.microjoules;
    if (gauge->window_ns >= LEAST_WINDOW_NS)
        *gauge = (struct gauge){reading->facts,
                                gauge->window_microjoules * 1e3 / (double)gauge->window_ns,
                                .at_ns = reading->span.to_ns};
}

struct meter_batch meters_take(struct meters *meters)
{
    struct meter_batch batch = {0};
    batch.gpus = meters->gpus ? poller_take(meters->gpus, &(int64_t){0}) : NULL;
    batch.ports = poller_take(meters->ports, &batch.answered_ns);
    for (int id = 0; id < SENSOR_COUNT && meters->sensors[id]; id++) {
        int64_t answered_ns = 0;
        GArray *readings = batch.energy[id] = poller_take(meters->sensors[id], &answered_ns);
        batch.answered_ns = MIN(batch.answered_ns, answered_ns);
        for (guint i = 0; readings && i < readings->len; i++)
            move_gauge(&meters->gauges[id], &g_array_index(readings, struct meter_reading, i));
    }
    return batch;
}

void meter_batch_clear(struct meter_batch *batch)
{
    for (int id = 0; id < SENSOR_COUNT; id++)
        g_clear_pointer(&batch->energy[id], g_array_unref);
    g_clear_pointer(&batch->ports, g_array_unref);
    g_clear_pointer(&batch->gpus, g_array_unref);
}

double meters_watts(const struct meters *meters, enum sensor_id id)
{
    const struct gauge *gauge = &meters->gauges[id];
    return gauge->at_ns && clock_ns(CLOCK_MONOTONIC) - gauge->at_ns < meters->stale_ns
               ? gauge->watts
               : NAN;
}

struct sensor_choice meters_choose(const uint32_t covers[SENSOR_COUNT])
{
    for (int id = 0; id < SENSOR_COUNT; id++)
        if (covers[id])
            return (struct sensor_choice){id, covers[SENSOR_NVML] && !(covers[id] & COVERS_GPU)};
    return (struct sensor_choice){-1, false};
}

struct power meters_power(const struct meters *meters)
{
    uint32_t covers[SENSOR_COUNT];
    for (int id = 0; id < SENSOR_COUNT; id++)
        covers[id] =
            meters_watts(meters, (enum sensor_id)id) > 0 ? meters->gauges[id].facts.covers : 0;
    struct sensor_choice choice = meters_choose(covers);
    if (choice.main < 0)
        return (struct power){.watts = NAN};

    const struct gauge *main = &meters->gauges[choice.main];
    const struct gauge *gpus = &meters->gauges[SENSOR_NVML];
    struct power power = {.watts = main->watts + (choice.add_gpus ? gpus->watts : 0),
                          .covers = main->facts.covers | (choice.add_gpus ? COVERS_GPU : 0),
                          .simulated = meters->simulated};
    g_snprintf(power.source, sizeof power.source, "%s%s", main->facts.name,
               choice.add_gpus ? "+nvml" : "");
    return power;
}
