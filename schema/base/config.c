// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/base/config.h"

#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <unistd.h>

#include "schema/abi/node_path.h"
#include "schema/abi/ticket.h"
#include "schema/base/yaml_file.h"

enum kind { TEXT, TEXT_OR_EMPTY, WORD, PATH, FLAG, CHOICE, WHOLE, NUMBER };

struct key {
    const char *name;
    size_t offset;
    enum kind kind;
    const char *fallback;
    double least;
    double most;
};

#define KEY(field) #field, offsetof(struct config, field)
#define ACCOUNT_KEY(section, role, field) \
    "database." section "." #field, offsetof(struct config, database.accounts[role].field)

#define PRICE_KEY(name, offset, index)                                 \
    {                                                                  \
        name, (offset) + (index) * sizeof(double), NUMBER, .most = 1e9 \
    }
#define PRICE_KEYS(section, offset)                         \
    PRICE_KEY(section "cost_per_node_hour", offset, 0),     \
        PRICE_KEY(section "cost_per_core_hour", offset, 1), \
        PRICE_KEY(section "cost_per_gpu_hour", offset, 2),  \
        PRICE_KEY(section "cost_per_billing_hour", offset, 3)

struct partition {
    struct node_shape shape;
    struct prices prices;
};

static const struct key keys[] = {
    {KEY(cluster), .kind = TEXT},
    {KEY(database.host), TEXT, .fallback = "localhost"},
    {KEY(database.port), WHOLE, "3306", 1, 65535},
    {KEY(database.socket), .kind = PATH},
    {KEY(database.name), WORD, .fallback = "workviz"},
    {KEY(database.slurm_name), WORD, .fallback = "slurm_acct_db"},
    {KEY(database.timeout_seconds), WHOLE, "10", 1, 3600},
    {KEY(database.require_tls), FLAG, .fallback = "false"},
    {KEY(database.tls_ca), .kind = PATH},
    {KEY(database.retention_days), NUMBER, NULL, 1, 36500},
    {ACCOUNT_KEY("node", DB_NODE, user), WORD, .fallback = "workviz_node"},
    {ACCOUNT_KEY("node", DB_NODE, password_file), .kind = PATH},
    {ACCOUNT_KEY("node", DB_NODE, from), TEXT, .fallback = "%"},
    {ACCOUNT_KEY("merge", DB_MERGE, user), WORD, .fallback = "workviz_merge"},
    {ACCOUNT_KEY("merge", DB_MERGE, password_file), .kind = PATH},
    {ACCOUNT_KEY("merge", DB_MERGE, from), TEXT, .fallback = "%"},
    {ACCOUNT_KEY("read", DB_READ, user), WORD, .fallback = "workviz_read"},
    {ACCOUNT_KEY("read", DB_READ, password_file), .kind = PATH},
    {ACCOUNT_KEY("read", DB_READ, from), TEXT, .fallback = "%"},
    {ACCOUNT_KEY("admin", DB_ADMIN, user), TEXT, .fallback = "root"},
    {ACCOUNT_KEY("admin", DB_ADMIN, password_file), .kind = PATH},
    {ACCOUNT_KEY("admin", DB_ADMIN, host), .kind = TEXT},
    {KEY(node.run_dir), PATH, .fallback = DEFAULT_RUN_DIR},
    {KEY(node.spool_dir), PATH, .fallback = "/var/spool/workviz"},
    {KEY(node.spool_most_mib), NUMBER, "256", 0.001, 1e6},
    {KEY(node.sysfs_root), PATH, .fallback = "/sys"},
    {KEY(node.simulated_sensors), FLAG, .fallback = "false"},
    {KEY(node.publish_watts), FLAG, .fallback = "true"},
    {KEY(node.sample_seconds), NUMBER, "1", 0.01, 60},
    {KEY(node.stall_seconds), NUMBER, "300", 0.1, 86400 * 30},
    {KEY(node.nvml_library), TEXT_OR_EMPTY, .fallback = "libnvidia-ml.so.1"},
    {KEY(node.ship_jitter_seconds), NUMBER, "10", 0, 3600},
    {KEY(node.ship_retry_seconds), NUMBER, "60", 0.1, 86400},
    {KEY(node.clock_difference_seconds), NUMBER, "0.001", 0, 0.25},
    {KEY(merge.deadline_seconds), NUMBER, "600", 0, 86400 * 30},
    {KEY(merge.keep_days), NUMBER, "7", 0, 3650},
    {KEY(merge.digest), CHOICE, .fallback = "auto"},
    {KEY(findings.least_seconds), NUMBER, "300", 0, 86400 * 30},
    {KEY(findings.least_useful_percent), NUMBER, "65", 1, 99},
    {KEY(findings.least_gpu_percent), NUMBER, "15", 0, 99},
    {KEY(findings.least_memory_percent), NUMBER, "25", 0, 70},
    {KEY(findings.least_time_percent), NUMBER, "10", 0, 40},
    {KEY(findings.least_scaling_percent), NUMBER, "70", 1, 100},
    {KEY(report.catalog), .kind = PATH},
    {KEY(report.projects), .kind = PATH},
    {KEY(report.currency), .kind = TEXT},
    PRICE_KEYS("report.", offsetof(struct config, report.prices)),
    {KEY(report.cost_per_kwh), NUMBER, .most = 1e9},
    {KEY(report.co2_kg_per_kwh), NUMBER, .most = 10},
    {KEY(serve.url), .kind = TEXT},
    {KEY(serve.tls_ca), .kind = PATH},
    {KEY(serve.user), TEXT, .fallback = "workviz"},
    {KEY(serve.munge_socket), .kind = PATH},
    {KEY(serve.listen), .kind = TEXT},
    {KEY(serve.port), WHOLE, "6830", 1, 65535},
    {KEY(serve.tls_certificate), .kind = PATH},
    {KEY(serve.tls_key), .kind = PATH},
    {KEY(serve.proxy_socket), .kind = PATH},
    {KEY(serve.proxy_user), TEXT, .fallback = "www-data"},
    {KEY(advise.from), .kind = TEXT},
    {KEY(advise.domain), .kind = TEXT},
    {KEY(advise.sendmail), PATH, .fallback = "/usr/sbin/sendmail"},
    {KEY(advise.letter), .kind = PATH},
    {KEY(advise.opt_out), .kind = PATH},
    {KEY(advise.sent), PATH, .fallback = "/var/lib/workviz/advised"},
    {KEY(advise.quiet_days), NUMBER, "27", 0, 3650},
    {KEY(advise.least_core_hours), NUMBER, "100", 0, 1e9},
    {0},
};

static const struct key partition_keys[] = {
    {"cores", offsetof(struct node_shape, cores), NUMBER, NULL, 1, 1e6},
    {"gpus", offsetof(struct node_shape, gpus), NUMBER, NULL, 0, 1e6},
    {"max_watts", offsetof(struct node_shape, max_watts), NUMBER, NULL, 1, 1e6},
    {"memory_gib", offsetof(struct node_shape, memory_gib), NUMBER, NULL, 0.1, 1e6},
    PRICE_KEYS("", offsetof(struct partition, prices)),
    {0},
};

static bool set_number(const struct key *key, void *field, const char *text, GError **error)
{
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    bool in_range = !*end && value >= key->least && value <= key->most;
    if (!in_range || (key->kind == WHOLE && value != (unsigned)value))
        return FAIL(error, "a %snumber from %.10g to %.10g", key->kind == WHOLE ? "whole " : "",
                    key->least, key->most);
    if (key->kind == WHOLE)
        *(unsigned *)field = (unsigned)value;
    else
        *(double *)field = value;
    return true;
}

static bool set_choice(enum choice *choice, const char *text, GError **error)
{
    bool on = false;
    *choice = CHOICE_AUTO;
    if (yaml_flag(text, &on))
        *choice = on ? CHOICE_ON : CHOICE_OFF;
    else if (g_ascii_strcasecmp(text, "auto") != 0)
        return FAIL(error, "on, off or auto");
    return true;
}

// On failure, the error says what the value should have been.
static bool set(struct config *config, void *record, const struct key *key, const char *text,
                GError **error)
{
    void *field = (char *)record + key->offset;
    if (key->kind == WHOLE || key->kind == NUMBER)
        return set_number(key, field, text, error);
    if (key->kind == FLAG)
        return yaml_flag(text, field) || FAIL(error, "true or false");
    if (key->kind == CHOICE)
        return set_choice(field, text, error);
    if (key->kind == WORD && text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
        return FAIL(error, "letters, digits and underscores");

    g_autofree char *folder = g_path_get_dirname(config->path);
    g_autofree char *path = key->kind == PATH && !g_path_is_absolute(text)
                                ? g_build_filename(folder, text, NULL)
                                : NULL;
    *(const char **)field = g_string_chunk_insert(config->strings, path ? path : text);
    return true;
}

struct section {
    struct config *config;
    struct yaml_file *file;
    const struct key *keys;
    void *record;       // what the keys' offsets are into
    const char *prefix; // of the keys in this section
};

static bool read_entry(void *context, const char *word, const yaml_node_t *key_node,
                       const yaml_node_t *value, GError **error);

static bool read_partition(void *context, const char *name, const yaml_node_t *key_node,
                           const yaml_node_t *value, GError **error)
{
    struct section section = *(const struct section *)context;
    (void)key_node;
    section.keys = partition_keys;
    struct partition unknown = {UNKNOWN_SHAPE, {{NAN, NAN, NAN, NAN}}};
    section.record = g_memdup2(&unknown, sizeof unknown);
    g_hash_table_insert(section.config->partitions, g_strdup(name), section.record);
    return yaml_file_entries(section.file, value, name, read_entry, &section, error);
}

static bool read_entry(void *context, const char *word, const yaml_node_t *key_node,
                       const yaml_node_t *value, GError **error)
{
    struct section section = *(const struct section *)context;
    g_autofree char *name = g_strconcat(section.prefix, word, NULL);
    g_autofree char *prefix = g_strconcat(name, ".", NULL);
    if (section.keys == keys && strcmp(name, "partitions") == 0)
        return yaml_file_entries(section.file, value, name, read_partition, &section, error);

    for (const struct key *key = section.keys; key->name; key++) {
        if (g_str_has_prefix(key->name, prefix)) {
            section.prefix = prefix;
            return yaml_file_entries(section.file, value, name, read_entry, &section, error);
        }
        if (strcmp(key->name, name) != 0)
            continue;
        g_autoptr(GError) wanted = NULL;
        const char *text = key->kind == TEXT_OR_EMPTY && value->type == YAML_SCALAR_NODE
                               ? (const char *)value->data.scalar.value
                               : yaml_file_text(section.file, value, name, error);
        return text && (set(section.config, section.record, key, text, &wanted) ||
                        yaml_file_fail(section.file, value, error, "%s must be %s, not '%s'", name,
                                       wanted->message, text));
    }
    return yaml_file_fail(section.file, key_node, error, "unknown key '%s'", name);
}

const char *config_named_path(void)
{
    const char *path = g_getenv("WORKVIZ_CONF");
    return path && path[0] ? path : NULL;
}

const char *config_default_path(void)
{
    return config_named_path() ? config_named_path() : SYSCONFDIR "/workviz.yaml";
}

struct config *config_new(void)
{
    struct config *config = g_new0(struct config, 1);
    config->strings = g_string_chunk_new(1024);
    config->partitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    config->path = "workviz.yaml";
    for (const struct key *key = keys; key->name; key++) {
        if (key->fallback)
            set(config, config, key, key->fallback, NULL);
        else if (key->kind == NUMBER)
            G_STRUCT_MEMBER(double, config, key->offset) = NAN;
    }
    return config;
}

struct config *config_load(const char *path, GError **error)
{
    if (!path)
        path = config_default_path();
    g_autoptr(YamlFile) file = yaml_file_load(path, error);
    if (!file)
        return NULL;

    g_autoptr(Config) config = config_new();
    config->path = g_string_chunk_insert(config->strings, path);
    if (!yaml_file_entries(file, yaml_file_root(file), "the configuration", read_entry,
                           &(struct section){config, file, keys, config, ""}, error))
        return NULL;
    if (!config->cluster) {
        error_set(error, "%s: 'cluster' is missing; give the ClusterName of slurm.conf", path);
        return NULL;
    }
    config->database.require_tls |= config->database.tls_ca != NULL;
    // Slurm folds cluster names to lower case.
    g_autofree char *cluster = g_ascii_strdown(config->cluster, -1);
    config->cluster = g_string_chunk_insert(config->strings, cluster);
    return g_steal_pointer(&config);
}

struct config *config_load_optional(const char *path, GError **error)
{
    return path || access(config_default_path(), F_OK) == 0 ? config_load(path, error)
                                                            : config_new();
}

bool config_name_node(struct config *config, const char *node, GError **error)
{
    const char *host = g_get_host_name();
    config->node.name =
        node ? g_string_chunk_insert(config->strings, node)
             : g_string_chunk_insert_len(config->strings, host, (gssize)strcspn(host, "."));
    const char **paths[] = {&config->node.run_dir, &config->node.spool_dir,
                            &config->node.sysfs_root, &config->node.nvml_library};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        char path[PATH_MAX];
        if (!node_path_expand(path, sizeof path, *paths[i], config->node.name))
            return FAIL(error, "%s: %s", *paths[i], g_strerror(ENAMETOOLONG));
        *paths[i] = g_string_chunk_insert(config->strings, path);
    }
    return true;
}

void node_shape_fill(struct node_shape *shape, const struct node_shape *more)
{
    if (!more)
        return;
    for (const struct key *key = partition_keys; key->offset < sizeof *shape; key++) {
        double *own = &G_STRUCT_MEMBER(double, shape, key->offset);
        double other = G_STRUCT_MEMBER(const double, more, key->offset);
        *own = isnan(*own) && other > 0 ? other : *own;
    }
}

struct node_shape config_shape(const struct config *config, const char *partition)
{
    struct node_shape shape = UNKNOWN_SHAPE;
    node_shape_fill(&shape, partition ? g_hash_table_lookup(config->partitions, partition) : NULL);
    node_shape_fill(&shape, g_hash_table_lookup(config->partitions, "default"));
    return shape;
}

static gboolean has_price(void *name, void *partition, void *index)
{
    (void)name;
    return !isnan(((const struct partition *)partition)->prices.hourly[*(size_t *)index]);
}

bool config_has_price(const struct config *config, size_t index)
{
    return !isnan(config->report.prices.hourly[index]) ||
           g_hash_table_find(config->partitions, has_price, &index);
}

struct prices config_prices(const struct config *config, const char *partition)
{
    struct prices prices = config->report.prices;
    const struct partition *usual = g_hash_table_lookup(config->partitions, "default");
    const struct partition *own =
        partition ? g_hash_table_lookup(config->partitions, partition) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(prices.hourly); i++) {
        if (own && !isnan(own->prices.hourly[i]))
            prices.hourly[i] = own->prices.hourly[i];
        else if (!partition && g_hash_table_find(config->partitions, has_price, &i))
            prices.hourly[i] = NAN;
        else if (usual && !isnan(usual->prices.hourly[i]))
            prices.hourly[i] = usual->prices.hourly[i];
    }
    return prices;
}

const char *config_key_name(size_t index)
{
    return keys[MIN(index, G_N_ELEMENTS(keys) - 1)].name;
}

const char *db_role_name(enum db_role role)
{
    static const char *const names[DB_ROLE_COUNT] = {"node", "merge", "read", "admin"};
    return names[role];
}

void config_free(struct config *config)
{
    g_hash_table_unref(config->partitions);
    g_string_chunk_free(config->strings);
    g_free(config);
}
