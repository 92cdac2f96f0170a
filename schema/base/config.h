// SPDX-License-Identifier: GPL-2.0-or-later
// The site's workviz.yaml. etc/workviz.yaml describes each key.
#pragma once

#include <math.h>

#include "schema/base/error.h"

enum db_role { DB_NODE, DB_MERGE, DB_READ, DB_ADMIN, DB_ROLE_COUNT };

// The role's section of workviz.yaml.
const char *db_role_name(enum db_role role);

enum choice { CHOICE_AUTO, CHOICE_ON, CHOICE_OFF };

struct db_account {
    const char *user;
    const char *password_file; // NULL for no password
    const char *from;          // the hosts it may connect from, as a MySQL pattern
    const char *host;          // NULL for the database's
};

// One partition's nodes. NaN is unknown.
struct node_shape {
    double cores; // CPUs, as Slurm counts them
    double gpus;
    double max_watts;
    double memory_gib;
};

#define UNKNOWN_SHAPE ((struct node_shape){NAN, NAN, NAN, NAN})

// What a node-hour, a core-hour, a GPU-hour and a billing-hour cost, in that order. NaN is unknown.
struct prices {
    double hourly[4];
};

// Takes what `shape` lacks from `more`, which may be NULL.
void node_shape_fill(struct node_shape *shape, const struct node_shape *more);

// A number that has no default and is not given is NaN.
typedef struct config {
    const char *path;
    const char *cluster;
    struct {
        const char *host;
        unsigned port;
        const char *socket;
        const char *name;
        const char *slurm_name;
        unsigned timeout_seconds;
        bool require_tls;
        const char *tls_ca;
        double retention_days;
        struct db_account accounts[DB_ROLE_COUNT];
    } database;
    struct {
        const char *name; // from config_name_node
        const char *run_dir;
        const char *spool_dir;
        double spool_most_mib;
        const char *sysfs_root;
        bool simulated_sensors;
        bool publish_watts;
        double sample_seconds;
        double stall_seconds;
        const char *nvml_library;
        double ship_jitter_seconds;
        double ship_retry_seconds;
        double clock_difference_seconds;
    } node;
    struct {
        double deadline_seconds;
        double keep_days;
        enum choice digest;
    } merge;
    struct {
        double least_seconds;
        double least_useful_percent;
        double least_gpu_percent;
        double least_memory_percent;
        double least_time_percent;
        double least_scaling_percent;
    } findings;
    struct {
        const char *catalog;
        const char *projects;
        const char *currency;
        struct prices prices;
        double cost_per_kwh;
        double co2_kg_per_kwh;
    } report;
    struct {
        const char *url;
        const char *tls_ca;
        const char *user;
        const char *munge_socket;
        const char *listen;
        unsigned port;
        const char *tls_certificate;
        const char *tls_key;
        const char *proxy_socket;
        const char *proxy_user;
    } serve;
    struct {
        const char *from;
        const char *domain;
        const char *sendmail;
        const char *letter;
        const char *opt_out;
        const char *sent;
        double quiet_days;
        double least_core_hours;
    } advise;
    GHashTable *partitions; // by name, or under "default"
    GStringChunk *strings;
} Config;

// Reads `path`; if that is NULL, $WORKVIZ_CONF or else the installed file.
struct config *config_load(const char *path, GError **error);

// The same, but if `path` is NULL and that file is absent, gives the defaults.
struct config *config_load_optional(const char *path, GError **error);

// Puts the node's name, or the short host name for NULL, in place of each %n of the node's paths.
bool config_name_node(struct config *config, const char *node, GError **error);

// What the configuration says of a partition's nodes. `partition` may be NULL.
struct node_shape config_shape(const struct config *config, const char *partition);

// A partition's own prices, else those of "default", else the site's. For NULL, a price is known
// only if no partition has its own.
struct prices config_prices(const struct config *config, const char *partition);

// Whether the site, or any partition, has the price at this index.
bool config_has_price(const struct config *config, size_t index);

// The keys, such as "database.port", from 0 up; then NULL.
const char *config_key_name(size_t index);

// $WORKVIZ_CONF; NULL if that is unset or empty.
const char *config_named_path(void);

// The file that config_load(NULL) reads.
const char *config_default_path(void);

// The defaults alone, with no cluster.
struct config *config_new(void);

void config_free(struct config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)
