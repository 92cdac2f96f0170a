// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/objects.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define RELOCATION(x86_64, aarch64) R_X86_64_##x86_64
#elif defined(__aarch64__)
#define RELOCATION(x86_64, aarch64) R_AARCH64_##aarch64
#else
#error "the shim supports x86-64 and AArch64"
#endif

enum { VERSION_HIDDEN = 0x8000 };

static const ElfW(Phdr) *
    segment_holding(const struct object *object, ElfW(Word) type, uintptr_t address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == type && address - object->base - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool object_holds(const struct object *object, uintptr_t address)
{
    return segment_holding(object, PT_LOAD, address) != NULL;
}

struct span object_code(const struct object *object)
{
    struct span code = {0};
    for (const ElfW(Phdr) *segment = object->segments;
         segment < object->segments + object->segment_count; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        code.from = code.to ? code.from : object->base + segment->p_vaddr;
        code.to = object->base + segment->p_vaddr + segment->p_memsz;
    }
    return code;
}

// .eh_frame_hdr, in the one encoding that linkers write. Its offsets are from its own start.
struct unwinding_table {
    uint8_t form[4];
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function;
        int32_t frame;
    } rows[];
};

uintptr_t object_function_at(const struct object *object, uintptr_t address)
{
    const ElfW(Phdr) *segment = object->segments;
    const ElfW(Phdr) *end = segment + object->segment_count;
    while (segment < end && segment->p_type != PT_GNU_EH_FRAME)
        segment++;
    const struct unwinding_table *table =
        segment < end ? (const void *)(object->base + segment->p_vaddr) : NULL;
    if (!table || segment->p_memsz < sizeof *table ||
        !object_holds(object, (uintptr_t)table + segment->p_memsz - 1) ||
        memcmp(table->form, "\x01\x1b\x03\x3b", sizeof table->form) != 0 ||
        table->count > (segment->p_memsz - sizeof *table) / sizeof *table->rows)
        return address;
    uint32_t low = 0;
    for (uint32_t high = table->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (table->rows[middle].function <= (intptr_t)(address - (uintptr_t)table))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? (uintptr_t)((intptr_t)table + table->rows[low - 1].function) : address;
}

bool object_has_near(const struct object *object, const void *neighbour, const char *text)
{
    const ElfW(Phdr) *segment = segment_holding(object, PT_LOAD, (uintptr_t)neighbour);
    return segment && memmem((const void *)(object->base + segment->p_vaddr), segment->p_filesz,
                             text, strlen(text));
}

static const ElfW(Nhdr) * find_build_id(const struct object *object, const ElfW(Phdr) * segment)
{
    uintptr_t mask = segment->p_align == 8 ? 7 : 3;
    uintptr_t at = object->base + segment->p_vaddr;
    uintptr_t end = at + segment->p_filesz;
    if (!object_holds(object, at) || !object_holds(object, end - 1))
        return NULL;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        at = ((at + sizeof *note + note->n_namesz + mask) & ~mask) + note->n_descsz;
        if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0)
            return note;
        at = (at + mask) & ~mask;
    }
    return NULL;
}

void object_build_id(const struct object *object, char text[BUILD_ID_BYTES])
{
    const ElfW(Nhdr) *note = NULL;
    for (size_t i = 0; !note && i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_NOTE)
            note = find_build_id(object, &object->segments[i]);

    size_t count = note && note->n_descsz <= BUILD_ID_BYTES / 2 ? note->n_descsz : 0;
    for (size_t i = 0; i < count; i++) {
        unsigned char byte = ((const unsigned char *)(note + 1))[sizeof "GNU" + i];
        *text++ = "0123456789abcdef"[byte >> 4];
        *text++ = "0123456789abcdef"[byte & 15];
    }
    *text = '\0';
}

// glibc relocates the pointers of a dynamic section only where the section is writable.
static const void *dynamic_pointer(const struct object *object, const ElfW(Dyn) * entry)
{
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(address < object->base ? object->base + address : address);
}

static void read_dynamic(struct object *object, const ElfW(Dyn) * entry)
{
    size_t relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        const void *pointer = dynamic_pointer(object, entry);
        switch (entry->d_tag) {
        case DT_SYMTAB:
            object->symbols = pointer;
            break;
        case DT_STRTAB:
            object->strings = pointer;
            break;
        case DT_GNU_HASH:
            object->gnu_hash = pointer;
            break;
        case DT_HASH:
            object->sysv_hash = pointer;
            break;
        case DT_VERSYM:
            object->versions = pointer;
            break;
        case DT_JMPREL:
            object->relocations[0].begin = pointer;
            break;
        case DT_PLTRELSZ:
            object->relocations[0].count = entry->d_un.d_val / sizeof(ElfW(Rela));
            break;
        case DT_RELA:
            object->relocations[1].begin = pointer;
            break;
        case DT_RELASZ:
            object->relocations[1].count = entry->d_un.d_val / sizeof(ElfW(Rela));
            break;
        case DT_RELACOUNT:
            relative = entry->d_un.d_val;
            break;
        default:
            break;
        }
    }
    if (relative > 0 && relative <= object->relocations[1].count) { // they come first, unnamed
        object->relocations[1].begin += relative;
        object->relocations[1].count -= relative;
    }
}

struct walk {
    bool (*visit)(const struct object *, void *);
    void *context;
    size_t index;
};

static int visit_loaded(struct dl_phdr_info *info, size_t size, void *data)
{
    struct walk *walk = data;
    struct object object = {
        .path = info->dlpi_name,
        .base = info->dlpi_addr,
        .segments = info->dlpi_phdr,
        .segment_count = info->dlpi_phnum,
        .index = walk->index++,
        .loads_so_far = info->dlpi_adds,
    };
    (void)size;
    for (size_t i = 0; i < object.segment_count; i++)
        if (object.segments[i].p_type == PT_DYNAMIC)
            read_dynamic(&object, (const ElfW(Dyn) *)(object.base + object.segments[i].p_vaddr));
    return walk->visit(&object, walk->context);
}

bool objects_find(bool (*visit)(const struct object *, void *), void *context)
{
    return dl_iterate_phdr(visit_loaded, &(struct walk){.visit = visit, .context = context}) != 0;
}

static bool defines(const struct object *object, uint32_t index, const char *name, bool superseded)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) <= STT_FUNC &&
           superseded == (object->versions && object->versions[index] & VERSION_HIDDEN) &&
           strcmp(object->strings + symbol->st_name, name) == 0;
}

static uint32_t index_by_gnu_hash(const struct object *object, const char *name, bool superseded)
{
    const uint32_t *table = object->gnu_hash;
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *chain = buckets + bucket_count;

    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    if (index == 0)
        return 0;
    for (;; index++) {
        uint32_t link = chain[index - first_hashed];
        if ((link ^ hash) <= 1 && defines(object, index, name, superseded))
            return index;
        if (link & 1)
            return 0;
    }
}

static uint32_t index_by_sysv_hash(const struct object *object, const char *name, bool superseded)
{
    uint32_t bucket_count = object->sysv_hash[0];
    const uint32_t *buckets = object->sysv_hash + 2;
    const uint32_t *chain = buckets + bucket_count;

    uint32_t hash = 0;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i != 0; i = chain[i])
        if (defines(object, i, name, superseded))
            return i;
    return 0;
}

static const ElfW(Sym) * definition(const struct object *object, const char *name, bool superseded)
{
    uint32_t index = object->gnu_hash    ? index_by_gnu_hash(object, name, superseded)
                     : object->sysv_hash ? index_by_sysv_hash(object, name, superseded)
                                         : 0;
    return index ? &object->symbols[index] : NULL;
}

uintptr_t object_lookup(const struct object *object, const char *name)
{
    const ElfW(Sym) *symbol = definition(object, name, false);
    return symbol ? object->base + symbol->st_value : 0;
}

uintptr_t object_lookup_superseded(const struct object *object, const char *name)
{
    const ElfW(Sym) *symbol = definition(object, name, true);
    return symbol ? object->base + symbol->st_value : 0;
}

static uint32_t symbol_count(const struct object *object)
{
    const uint32_t *table = object->gnu_hash;
    if (!table)
        return object->sysv_hash ? object->sysv_hash[1] : 0;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    uint32_t last = 0;
    for (uint32_t i = 0; i < table[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last != 0 && !(buckets[table[0] + last - table[1]] & 1))
        last++;
    return last + 1;
}

const char *object_name_at(const struct object *object, uintptr_t one, uintptr_t other)
{
    uint32_t count = symbol_count(object);
    for (uint32_t i = 1; i < count; i++) {
        const ElfW(Sym) *symbol = &object->symbols[i];
        uintptr_t address = object->base + symbol->st_value;
        if (symbol->st_shndx != SHN_UNDEF && (address == one || address == other))
            return object->strings + symbol->st_name;
    }
    return NULL;
}

struct search {
    const char *name;
    uintptr_t address;
    struct object *owner;
};

static bool defines_name(const struct object *object, void *context)
{
    struct search *search = context;
    search->address = object_lookup(object, search->name);
    return search->address != 0;
}

uintptr_t objects_lookup(const char *name)
{
    struct search search = {.name = name};
    objects_find(defines_name, &search);
    return search.address;
}

static bool owns_address(const struct object *object, void *context)
{
    struct search *search = context;
    if (!object_holds(object, search->address))
        return false;
    *search->owner = *object;
    return true;
}

bool objects_owner(uintptr_t address, struct object *owner)
{
    return objects_find(owns_address, &(struct search){.address = address, .owner = owner});
}

static bool kind_of(const ElfW(Rela) * relocation, enum import_kind *kind)
{
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case RELOCATION(JUMP_SLOT, JUMP_SLOT):
        *kind = IMPORT_CALL;
        return true;
    case RELOCATION(GLOB_DAT, GLOB_DAT):
        *kind = IMPORT_ADDRESS;
        return true;
    case RELOCATION(64, ABS64):
        *kind = IMPORT_POINTER;
        return relocation->r_addend == 0 && relocation->r_offset % sizeof(uintptr_t) == 0;
    case RELOCATION(COPY, COPY):
        *kind = IMPORT_COPY;
        return true;
    default:
        return false;
    }
}

bool object_find_import(const struct object *object,
                        bool (*visit)(const struct object *, const struct import *, void *),
                        void *context)
{
    for (size_t table = 0; table < 2; table++) {
        for (size_t i = 0; i < object->relocations[table].count; i++) {
            const ElfW(Rela) *relocation = &object->relocations[table].begin[i];
            enum import_kind kind;
            if (!kind_of(relocation, &kind))
                continue;
            const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
            struct import import = {object->strings + symbol->st_name,
                                    (uintptr_t *)(object->base + relocation->r_offset), kind,
                                    symbol->st_size};
            if (visit(object, &import, context))
                return true;
        }
    }
    return false;
}

// Has the kernel add nothing to a word, which fails where a store would crash.
static bool is_writable(uintptr_t *word)
{
    return syscall(SYS_futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

static bool overwrite(const struct object *object, uintptr_t *word, uintptr_t value)
{
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    uintptr_t page = (uintptr_t)word & ~(page_bytes - 1);
    const ElfW(Phdr) *loaded = segment_holding(object, PT_LOAD, (uintptr_t)word);
    if (!loaded)
        return false;

    // The linker protects only the pages that end within the RELRO segment, and GOTCHA counts on
    // those that it has opened to stay so.
    bool locked =
        !(loaded->p_flags & PF_W) ||
        (segment_holding(object, PT_GNU_RELRO, page + page_bytes - 1) && !is_writable(word));
    int protection = PROT_READ | (loaded->p_flags & PF_X ? PROT_EXEC : 0);
    if (locked && mprotect((void *)page, page_bytes, protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    if (locked)
        mprotect((void *)page, page_bytes, protection);
    return true;
}

bool object_redirect(const struct object *object, const struct import *import, uintptr_t target)
{
    return overwrite(object, import->entry, target);
}

bool object_redefine(const struct object *object, const char *name, uintptr_t address)
{
    const ElfW(Sym) *symbol = definition(object, name, false);
    return symbol && overwrite(object, (uintptr_t *)&symbol->st_value, address - object->base);
}
