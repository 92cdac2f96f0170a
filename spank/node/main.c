// SPDX-License-Identifier: GPL-2.0-or-later
// workviz-node: turns the boards of finished steps into parts, and ships them to the database.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "schema/sensors/meters.h"
#include "spank/node/collector.h"
#include "spank/node/daemon.h"
#include "spank/node/log.h"
#include "spank/node/naming.h"
#include "spank/node/spool.h"
#include "spank/node/sweep.h"
#include "spank/node/user_copy.h"

// Users open their boards by name, and may not list the others. The lock lasts until exit.
static bool claim_directories(const struct config *config, GError **error)
{
    const char *spool_dir = config->node.spool_dir;
    if (g_mkdir_with_parents(config->node.run_dir, 0711) != 0)
        return FAIL(error, "run directory %s: %s", config->node.run_dir, g_strerror(errno));
    int fd = g_mkdir_with_parents(spool_dir, 0700) == 0
                 ? open(spool_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return FAIL(error, "spool %s: %s", spool_dir, g_strerror(errno));
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(error, "spool %s: another workviz-node is using it", spool_dir);
    log_open(config->node.run_dir);
    return true;
}

static bool run_once(const struct config *config, GError **error)
{
    struct spool *spool = spool_open(config);
    sweep_node(config);
    struct collector *collector = collector_new(config, spool, false);
    bool collected = collector_pass(collector, &(unsigned){0}, error);
    while (collected && collector_awaits_names(collector)) {
        g_usleep((gulong)(collector_due_seconds(collector) * G_USEC_PER_SEC));
        collected = collector_pass(collector, &(unsigned){0}, error);
    }
    collector_free(collector);
    bool shipped = spool_ship(spool, collected ? error : NULL);
    spool_close(spool);
    return shipped && collected;
}

static bool list_sensors(const struct config *config)
{
    struct sensor_site site = {config->node.sysfs_root, config->node.nvml_library, NULL};
    for (enum sensor_id id = 0; id <= SENSOR_NVML; id++) {
        struct sensor *sensor = sensor_open(id, &site, &(bool){false});
        if (!sensor)
            continue;
        struct sensor_facts facts = sensor_facts(sensor);
        g_print("energy: %s (%s)\n", facts.name, covers_name(facts.covers));
        sensor_close(sensor);
    }
    struct ports *ports = ports_new(config->node.sysfs_root);
    struct port_reading reading = ports_read(ports, true);
    EACH(const struct port, port, reading.ports)
        g_print("port: %s (%s%s)\n", port->name, port_kind_name(port->kind),
                port->active ? "" : ", down");
    port_reading_clear(&reading);
    ports_free(ports);
    return true;
}

int main(int argc, char **argv)
{
    if (strcmp(argv[0], USER_COPY_PROGRAM) == 0)
        return user_copy_main();
    if (strcmp(argv[0], NAMING_PROGRAM) == 0)
        return naming_main();

    g_autofree char *config_path = NULL;
    g_autofree char *node = NULL;
    gboolean once = false;
    gboolean sensors = false;
    gboolean version = false;
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &config_path, "Read this workviz.yaml", "FILE"},
        {"node", 0, 0, G_OPTION_ARG_FILENAME, &node,
         "This node's name, for %n in paths (default: the short host name)", "NAME"},
        {"once", 0, 0, G_OPTION_ARG_NONE, &once, "Make one pass and exit; energy is then unknown",
         NULL},
        {"sensors", 0, 0, G_OPTION_ARG_NONE, &sensors, "List the energy sensors and ports found",
         NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) options = g_option_context_new("- collect this node's workviz parts");
    g_option_context_add_main_entries(options, entries, NULL);
    if (g_option_context_parse(options, &argc, &argv, &error) && argc > 1)
        error_set(&error, "unexpected argument '%s'", argv[1]);
    if (error) {
        g_printerr("workviz-node: %s; see 'workviz-node --help'\n", error->message);
        return 2;
    }
    if (version) {
        g_print("workviz-node " PACKAGE_VERSION "\n");
        return 0;
    }

    (void)signal(SIGPIPE, SIG_IGN);
    g_autoptr(Config) config = config_load(config_path, &error);
    if (config && config_name_node(config, node, &error) &&
        (sensors
             ? list_sensors(config)
             : claim_directories(config, &error) && (once ? run_once : daemon_run)(config, &error)))
        return 0;
    g_printerr("workviz-node: %s\n", error->message);
    return 1;
}
