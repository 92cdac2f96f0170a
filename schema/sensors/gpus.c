// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/gpus.h"

#include "schema/base/shorthand.h"
#include "schema/sensors/nvml.h"
#include "schema/sensors/sysfs.h"

struct amd_gpu {
    char *device;
    char *memory_file; // in the folder of each process that has the GPU open
};

struct gpus {
    struct nvml nvml;
    char *kfd; // the folder of AMD's driver
    GArray *amd;
};

static void clear_amd_gpu(void *gpu)
{
    g_free(((struct amd_gpu *)gpu)->device);
    g_free(((struct amd_gpu *)gpu)->memory_file);
}

// The topology also lists CPUs, with an id of 0.
static void find_amd_gpus(struct gpus *gpus, const char *sysfs_root)
{
    for (int node = 0;; node++) {
        uint64_t id = 0;
        g_autofree char *folder = g_strdup_printf("%s/topology/nodes/%d", gpus->kfd, node);
        g_autofree char *path = g_build_filename(folder, "properties", NULL);
        g_autofree char *properties = sysfs_text(NULL, path);
        if (!properties || !sysfs_number(NULL, folder, "gpu_id", &id))
            return;
        if (id == 0)
            continue;
        struct amd_gpu gpu = {g_strdup_printf("%s/class/drm/renderD%" G_GUINT64_FORMAT "/device",
                                              sysfs_root,
                                              sysfs_field(properties, "drm_render_minor")),
                              g_strdup_printf("vram_%" G_GUINT64_FORMAT, id)};
        g_array_append_val(gpus->amd, gpu);
    }
}

struct gpus *gpus_open(const char *sysfs_root, const char *nvml_library)
{
    struct gpus *gpus = g_new0(struct gpus, 1);
    gpus->kfd = g_build_filename(sysfs_root, "class/kfd/kfd", NULL);
    gpus->amd = g_array_new(false, false, sizeof(struct amd_gpu));
    g_array_set_clear_func(gpus->amd, clear_amd_gpu);
    if (!nvml_load(&gpus->nvml, nvml_library))
        find_amd_gpus(gpus, sysfs_root);
    if (gpus->nvml.count + gpus->amd->len > 0)
        return gpus;
    gpus_close(gpus);
    return NULL;
}

void gpus_close(struct gpus *gpus)
{
    nvml_unload(&gpus->nvml);
    g_array_unref(gpus->amd);
    g_free(gpus->kfd);
    g_free(gpus);
}

static void add_process(struct gpu_state *state, pid_t pid)
{
    if (state->process_count < GPU_MOST_PROCESSES)
        state->processes[state->process_count++] = pid;
}

static bool read_nvidia(const struct nvml *nvml, unsigned index, struct gpu_state *state)
{
    // One driver of 2023 writes longer entries, so half of the room is spare.
    struct nvml_process processes[256];
    unsigned count = G_N_ELEMENTS(processes) / 2;
    struct nvml_utilization utilization;
    struct nvml_memory memory = {0};
    void *gpu = NULL;
    if (nvml->handle(index, &gpu) != 0 || !nvml->utilization ||
        nvml->utilization(gpu, &utilization) != 0)
        return false;
    if (!nvml->memory || nvml->memory(gpu, &memory) != 0)
        memory = (struct nvml_memory){0};
    if (!nvml->processes || nvml->processes(gpu, &count, processes) != 0)
        count = 0;
    *state = (struct gpu_state){utilization.gpu / 100.0, memory.used, .total_bytes = memory.total};
    for (unsigned i = 0; i < count; i++)
        add_process(state, (pid_t)processes[i].pid);
    return utilization.gpu <= 100;
}

static bool read_amd(const struct gpus *gpus, const struct amd_gpu *gpu, struct gpu_state *state)
{
    uint64_t percent = 0;
    if (!sysfs_number(NULL, gpu->device, "gpu_busy_percent", &percent))
        return false;
    *state = (struct gpu_state){.busy_share = (double)percent / 100};
    sysfs_number(NULL, gpu->device, "mem_info_vram_used", &state->used_bytes);
    sysfs_number(NULL, gpu->device, "mem_info_vram_total", &state->total_bytes);

    g_autofree char *folder = g_build_filename(gpus->kfd, "proc", NULL);
    g_autoptr(GPtrArray) pids = sysfs_list(NULL, folder);
    EACH_POINTER(const char, pid, pids) {
        uint64_t bytes = 0;
        g_autofree char *own = g_build_filename(folder, pid, NULL);
        if (sysfs_number(NULL, own, gpu->memory_file, &bytes) && bytes > 0)
            add_process(state, (pid_t)strtol(pid, NULL, 10));
    }
    return percent <= 100;
}

bool gpus_read(struct gpus *gpus, struct gpu_reading *reading)
{
    reading->count = gpus->nvml.count + gpus->amd->len;
    bool read = reading->count <= USE_MOST_GPUS;
    for (unsigned i = 0; read && i < reading->count; i++)
        read = gpus->nvml.count ? read_nvidia(&gpus->nvml, i, &reading->gpus[i])
                                : read_amd(gpus, &g_array_index(gpus->amd, struct amd_gpu, i),
                                           &reading->gpus[i]);
    return read;
}
