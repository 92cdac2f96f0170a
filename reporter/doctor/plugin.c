// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reporter/doctor/checkup.h"
#include "reporter/read/slurm/libslurm.h"
#include "schema/abi/plugstack.h"
#include "schema/abi/preload.h"
#include "schema/abi/ticket.h"
#include "schema/base/file.h"

#define PLUGIN_FILE "workviz.so"

enum { CONF_MOST_BYTES = 1024 * 1024, MOST_INCLUDED = 1000 };

static char **words_of(char *line)
{
    line[strcspn(line, "#")] = '\0';
    return g_regex_split_simple("\\s+", g_strstrip(line), G_REGEX_RAW, 0);
}

static void add_included(GPtrArray *files, const char *parent, const char *pattern)
{
    g_autofree char *folder = g_path_get_dirname(parent);
    g_autofree char *whole = g_canonicalize_filename(pattern, folder);
    glob_t found = {0};
    glob(whole, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && files->len < MOST_INCLUDED; i++)
        g_ptr_array_add(files, g_strdup(found.gl_pathv[i]));
    globfree(&found);
}

// The words of each line that loads the plugin, in a plugstack.conf and the files that it includes.
static GPtrArray *find_entries(const char *path)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(files, g_strdup(path));
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *text = file_read(files->pdata[i], CONF_MOST_BYTES, NULL, NULL);
        g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", 0);
        for (char **line = lines; *line; line++) {
            g_auto(GStrv) words = words_of(*line);
            if (g_strv_length(words) < 2)
                continue;
            if (strcmp(words[0], "include") == 0)
                add_included(files, files->pdata[i], words[1]);
            else if (strcmp(file_name_of(words[1]), PLUGIN_FILE) == 0)
                g_ptr_array_add(entries, g_steal_pointer(&words));
        }
    }
    return entries;
}

// A bare name is looked for in PluginDir.
static char *plugin_path(const char *name)
{
    g_auto(GStrv) folders = g_strsplit(slurm_conf.plugindir ? slurm_conf.plugindir : "", ":", 0);
    for (char **folder = folders; name[0] != '/' && *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (access(path, F_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_strdup(name);
}

static uint32_t number_at(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr home;
    size_t size = 0;
    uint32_t number = 0;
    const char *image = elf_rawfile(elf, &size);
    if (!image || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &home))
        return 0;
    uint64_t offset = home.sh_offset + symbol->st_value - home.sh_addr;
    if (offset <= size - sizeof number)
        memcpy(&number, image + offset, sizeof number);
    return number;
}

// The plugin_version that Slurm looks at; 0 if there is none. Only Slurm can load the file.
static uint32_t plugin_release(int fd)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    uint32_t release = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            if (g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), "plugin_version") == 0)
                release = number_at(elf, &symbol);
    }
    elf_end(elf);
    return release;
}

static void check_release(struct checkup *checkup, const char *name)
{
    g_autofree char *path = plugin_path(name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        checkup_fail(checkup, "plugin",
                     "install it on this host, or correct its path in plugstack.conf", "%s: %s",
                     path, g_strerror(errno));
        return;
    }
    uint32_t release = plugin_release(fd);
    close(fd);
    struct slurm_release wanted = slurm_release_name(SLURM_VERSION_NUMBER);
    if (release == 0)
        checkup_fail(checkup, "plugin", "install it again", "%s is not a Slurm plugin", path);
    else if (release >> 8 != SLURM_VERSION_NUMBER >> 8)
        checkup_fail(checkup, "plugin", "rebuild it, as Slurm skips a plugin of another release",
                     "%s was built for Slurm %s, not %s", path, slurm_release_name(release).text,
                     wanted.text);
    else
        checkup_ok("plugin", "%s, for Slurm %s", path, wanted.text);
}

static void check_shim(struct checkup *checkup, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        checkup_fail(checkup, "shim", "install it, or give its path as shim= in plugstack.conf",
                     "%s: %s", path, g_strerror(errno));
    else if (!(status.st_mode & S_IROTH) || status.st_mode & S_IWOTH)
        checkup_fail(checkup, "shim", "chmod 644 it",
                     "%s must be readable by all users, and writable by none", path);
    else
        checkup_ok("shim", "%s", path);
}

void check_plugin(struct checkup *checkup)
{
    bool on_node = checkup->local_nodes->len > 0;
    g_autofree char *path =
        libslurm_conf_path(slurm_conf.plugstack ? slurm_conf.plugstack : "plugstack.conf");
    g_autoptr(GPtrArray) entries = find_entries(path);
    if (entries->len == 0) {
        (on_node ? checkup_fail : checkup_warn)(
            checkup, "plugstack",
            "on compute and login nodes, add the line in " PKGDATADIR "/plugstack.conf",
            "%s does not list " PLUGIN_FILE, path);
        return;
    }

    char **words = entries->pdata[0];
    struct settings settings;
    const char *bad_argument = settings_parse(&settings, (int)g_strv_length(words) - 2, words + 2);
    if (entries->len > 1)
        checkup_fail(checkup, "plugstack", "keep one of the lines",
                     "%s lists " PLUGIN_FILE " %u times", path, entries->len);
    else if (strcmp(words[0], "optional") != 0)
        checkup_fail(checkup, "plugstack", "make it optional",
                     "%s lists it as %s, so no job would run if it could not be loaded", path,
                     words[0]);
    else if (bad_argument)
        checkup_fail(checkup, "plugstack",
                     "correct it; " PKGDATADIR "/plugstack.conf describes each argument",
                     "%s gives it the bad argument '%s', so no step is profiled", path,
                     bad_argument);
    else
        checkup_ok("plugstack", "%s lists it, with default=%s", path,
                   settings.default_mode == MODE_ON ? "on" : "off");
    check_release(checkup, words[1]);
    if (bad_argument)
        return;
    checkup->plugin_run_dir = g_strdup(settings.run_dir);
    if (on_node)
        check_shim(checkup, settings.shim);
}
