// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/symbols/debug_info.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

// Memory is granted by the size of the files on disk, which real debug information unpacks to a few
// times over.
#define FIRST_BYTES (UINT64_C(128) << 20)
#define MOST_BYTES (UINT64_C(4) << 30)
enum { BYTES_A_DISK_BYTE = 8 };

struct binary {
    Dwfl_Module *module; // NULL if the file cannot be read
    char *build_id;
    double changed; // Unix time
};

static rlim_t inherited_bytes;
static rlim_t granted_bytes = FIRST_BYTES;

static void set_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(most, limit.rlim_max);
    setrlimit(resource, &limit);
}

// Takes -1 too, and returns it.
static int grant_memory_for(int fd)
{
    struct stat status;
    if (fstat(fd, &status) == 0)
        granted_bytes +=
            BYTES_A_DISK_BYTE * MIN((rlim_t)status.st_blocks * 512, (rlim_t)status.st_size);
    set_limit(RLIMIT_DATA, inherited_bytes + MIN(granted_bytes, MOST_BYTES));
    return fd;
}

// libdw opens some files without asking, such as split and shared debug information.
static void allow_opening(bool allowed)
{
    set_limit(RLIMIT_NOFILE, allowed ? RLIM_INFINITY : 0);
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

// Whether a pipe or a device is where libdw looks for a binary's debug file.
static bool has_special_beside(const char *binary, const char *link)
{
    static const char *const folders[] = {".", ".debug", ".dwz", ".debug/.dwz"};
    g_autofree char *folder = g_path_get_dirname(binary);
    g_autofree char *base = g_path_get_basename(binary);
    g_autofree char *usual = g_strconcat(base, ".debug", NULL);
    g_autofree char *link_base = g_path_get_basename(link ? link : base);
    const char *names[] = {link ? link : usual, link_base};
    bool found = link && is_special(link);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++) {
            g_autofree char *path = g_build_filename(folder, folders[i], names[j], NULL);
            found |= is_special(path);
        }
    }
    return found;
}

static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *binary, const char *link, GElf_Word checksum, char **found)
{
    g_autofree char *real = binary ? realpath(binary, NULL) : NULL;
    if (!real || has_special_beside(binary, link) || has_special_beside(real, link))
        return -1;
    allow_opening(true);
    int fd = dwfl_standard_find_debuginfo(module, data, name, base, binary, link, checksum, found);
    allow_opening(false);
    return grant_memory_for(fd);
}

static void binary_open(struct binary *binary, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;
    if (!g_path_is_absolute(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    allow_opening(true);
    int fd = grant_memory_for(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    allow_opening(false);
    if (fd < 0)
        return;
    binary->changed = (double)status.st_mtime;
    Dwfl *session = dwfl_begin(&callbacks);
    binary->module = dwfl_report_elf(session, path, path, fd, 0, true);
    dwfl_report_end(session, NULL, NULL);
    if (!binary->module) {
        close(fd);
        return;
    }

    const unsigned char *bits = NULL;
    GString *build_id = g_string_new(NULL);
    int count = dwfl_module_build_id(binary->module, &bits, &(GElf_Addr){0});
    for (int i = 0; i < count; i++)
        g_string_append_printf(build_id, "%02x", bits[i]);
    binary->build_id = g_string_free(build_id, false);
}

// NULL unless it is the binary that ran: one rebuilt since would give a wrong line.
static Dwfl_Module *module_of(GHashTable *binaries, const struct debug_question *question)
{
    struct binary *binary = g_hash_table_lookup(binaries, question->path);
    if (!binary) {
        binary = g_new0(struct binary, 1);
        g_hash_table_insert(binaries, g_strdup(question->path), binary);
        binary_open(binary, question->path);
    }
    bool same = question->build_id[0] ? g_strcmp0(question->build_id, binary->build_id) == 0
                                      : binary->changed <= question->start_time;
    return same ? binary->module : NULL;
}

// A C++ name without its parameters, or a Fortran one as module::procedure.
static char *readable(const char *symbol)
{
    g_autofree char *name = g_strndup(symbol, strcspn(symbol, ".@")); // as in solve.part.0
    const char *procedure = strstr(name, "_MOD_");
    if (g_str_has_prefix(name, "__") && procedure > name + 2)
        return g_strdup_printf("%.*s::%s", (int)(procedure - name - 2), name + 2, procedure + 5);

    void *runtime = g_str_has_prefix(name, "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    char *(*demangle)(const char *, char *, size_t *, int *) =
        runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
    char *plain = demangle ? demangle(name, NULL, NULL, NULL) : NULL;
    if (!plain)
        return g_steal_pointer(&name);
    char *end = strrchr(plain, ')');
    for (int depth = 0; end && end > plain; end--) {
        depth += (*end == ')') - (*end == '(');
        if (depth == 0) {
            *end = '\0';
            break;
        }
    }
    return plain;
}

// Clang writes no index of addresses, and libdw needs one.
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) == 1)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) == 1)
            break;
    return unit;
}

// Compilers name the bodies of parallel regions so: solve._omp_fn.0, or .omp_outlined. for Clang.
static char *function_at(Dwfl_Module *module, Dwarf_Addr address, enum naming naming)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = naming == NAMING_INNERMOST ? unit_at(module, address, &bias) : NULL;
    g_autofree Dwarf_Die *scopes = NULL;
    int count = unit ? dwarf_getscopes(unit, address - bias, &scopes) : 0;
    for (int i = 0; i < count; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine && dwarf_diename(&scopes[i]) &&
            dwarf_diename(&scopes[i])[0] != '.')
            return g_strdup(dwarf_diename(&scopes[i]));

    GElf_Off within = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &within, &symbol, NULL, NULL, NULL);
    if (!name || within >= symbol.st_size)
        return NULL;
    return readable(name + (name[0] == '.'));
}

static void look_up(GHashTable *binaries, const struct debug_question *question,
                    struct debug_answer *answer)
{
    Dwfl_Module *module = module_of(binaries, question);
    g_autofree char *function =
        module ? function_at(module, question->address, question->naming) : NULL;
    if (!function)
        return;
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit =
        question->naming == NAMING_SYMBOL ? NULL : unit_at(module, question->address, &bias);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, question->address - bias) : NULL;
    const char *file =
        row && dwarf_lineno(row, &answer->line) == 0 ? dwarf_linesrc(row, NULL, NULL) : NULL;
    g_strlcpy(answer->function, function, sizeof answer->function);
    g_strlcpy(answer->file, file && answer->line > 0 ? file : "", sizeof answer->file);
}

static rlim_t data_bytes(void)
{
    g_autofree char *status = NULL;
    const char *line = g_file_get_contents("/proc/self/status", &status, NULL, NULL)
                           ? strstr(status, "VmData:")
                           : NULL;
    return line ? strtoull(line + strlen("VmData:"), NULL, 10) * 1024 : 0;
}

void debug_info_serve(int socket)
{
    g_unsetenv("DEBUGINFOD_URLS");       // libdw would wait on those servers
    dlopen("libstdc++.so.6", RTLD_LAZY); // while files can be opened
    inherited_bytes = data_bytes();
    set_limit(RLIMIT_CORE, 0);
    GHashTable *binaries = g_hash_table_new(g_str_hash, g_str_equal); // by path
    for (struct debug_question question; recv(socket, &question, sizeof question, 0) > 0;) {
        struct debug_answer answer = {0};
        look_up(binaries, &question, &answer);
        send(socket, &answer, sizeof answer, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}
