// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/symbols.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reporter/analysis/place.h"

struct binary {
    Dwfl *session;
    Dwfl_Module *module; // NULL if the file cannot be read
    char *build_id;
    double changed; // Unix time
};

struct symbols {
    GHashTable *binaries; // by path
};

static void binary_free(void *data)
{
    struct binary *binary = data;
    dwfl_end(binary->session);
    g_free(binary->build_id);
    g_free(binary);
}

struct symbols *symbols_new(void)
{
    struct symbols *symbols = g_new(struct symbols, 1);
    symbols->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free);
    g_unsetenv("DEBUGINFOD_URLS"); // libdw would wait on those servers
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    g_hash_table_unref(symbols->binaries);
    g_free(symbols);
}

// Looks before it opens: the path may be someone's pipe or device.
static int open_regular(const char *path, struct stat *status)
{
    if (!g_path_is_absolute(path) || stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static void binary_open(struct binary *binary, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;
    int fd = open_regular(path, &status);
    if (fd < 0)
        return;
    binary->changed = (double)status.st_mtime;
    binary->session = dwfl_begin(&callbacks);
    binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
    dwfl_report_end(binary->session, NULL, NULL);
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
static Dwfl_Module *module_of(struct symbols *symbols, const struct summary *summary,
                              const struct site *site)
{
    if (!site->object || !(site->offset >= 1 && site->offset < 0x1p63))
        return NULL;
    struct binary *binary = g_hash_table_lookup(symbols->binaries, site->object);
    if (!binary) {
        binary = g_new0(struct binary, 1);
        g_hash_table_insert(symbols->binaries, g_strdup(site->object), binary);
        binary_open(binary, site->object);
    }
    bool same = site->build_id ? g_strcmp0(site->build_id, binary->build_id) == 0
                               : binary->changed <= summary->start_time;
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

// The innermost function, which may have been inlined into the one that the symbol table names.
static char *function_at(Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);
    g_autofree Dwarf_Die *scopes = NULL;
    int count = unit ? dwarf_getscopes(unit, address - bias, &scopes) : 0;
    for (int i = 0; i < count; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine && dwarf_diename(&scopes[i]))
            return g_strdup(dwarf_diename(&scopes[i]));

    GElf_Off within = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &within, &symbol, NULL, NULL, NULL);
    return name && within < symbol.st_size ? readable(name) : NULL;
}

// Returns `text` with the place's address spelled out, where that can be done.
static const char *spell_out(struct symbols *symbols, struct summary *summary,
                             struct blamed_place *place, const char *text)
{
    Dwfl_Module *module = module_of(symbols, summary, &place->site);
    Dwarf_Addr call = module ? (Dwarf_Addr)place->site.offset - 1 : 0;
    g_autofree char *function = module && text ? function_at(module, call) : NULL;
    if (!function)
        return text;

    int line = 0;
    Dwfl_Line *row = dwfl_module_getsrc(module, call);
    const char *file = row ? dwfl_lineinfo(row, NULL, &line, NULL, NULL, NULL) : NULL;
    place->function = summary_text(summary, function);
    place->file = summary_text(summary, line > 0 ? file : NULL);
    place->line = place->file ? (double)line : NAN;

    g_autofree char *address = place_address(&place->site);
    g_autofree char *base = place->file ? g_path_get_basename(place->file) : NULL;
    g_autofree char *words = base
                                 ? g_strdup_printf("in %s (%s:%d)", function, base, line)
                                 : g_strdup_printf("in %s (%s)", function, address + strlen("at "));
    g_autoptr(GString) spelled = g_string_new(text);
    g_string_replace(spelled, address, words, 0);
    return summary_text(summary, spelled->str);
}

void symbols_name_place(struct symbols *symbols, struct summary *summary,
                        struct blamed_place *place)
{
    place->name = spell_out(symbols, summary, place, place->name);
}

void symbols_name_summary(struct symbols *symbols, struct summary *summary)
{
    for (guint i = 0; i < summary->places->len; i++)
        symbols_name_place(symbols, summary,
                           &g_array_index(summary->places, struct blamed_place, i));
    for (guint i = 0; i < summary->findings->len; i++) {
        struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        finding->text = spell_out(symbols, summary, &(struct blamed_place){.site = finding->site},
                                  finding->text);
    }
}
