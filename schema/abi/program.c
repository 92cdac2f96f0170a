// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/program.h"

#include <elf.h>
#include <string.h>

#include "schema/abi/kernel.h"

#if defined(__x86_64__)
enum { OWN_MACHINE = EM_X86_64 };
#else
enum { OWN_MACHINE = EM_AARCH64 };
#endif

// The caller may be on a signal handler's small stack.
enum { WINDOW_BYTES = 1024, MOST_SEGMENTS = 64, MOST_DYNAMIC_ENTRIES = 1024, MOST_CHAIN = 64 };

// A file, read through a window so that neighbouring items cost one system call.
struct file {
    int fd;
    uint64_t start;
    size_t length;
    char window[WINDOW_BYTES + 1];
};

// Fills `item` with zeros where the file ends before it.
static void file_get(struct file *file, uint64_t offset, void *item, size_t size)
{
    if (offset < file->start || offset - file->start > file->length ||
        size > file->length - (offset - file->start)) {
        ssize_t length = kernel_read_at(file->fd, file->window, WINDOW_BYTES, (off_t)offset);
        file->start = offset;
        file->length = length > 0 ? (size_t)length : 0;
        memset(file->window + file->length, 0, WINDOW_BYTES - file->length);
    }
    memmove(item, file->window + (offset - file->start), size);
}

static void file_get_text(struct file *file, uint64_t offset, char *text, size_t size)
{
    file_get(file, offset, text, size - 1);
    text[size - 1] = '\0';
}

static Elf64_Phdr segment_at(struct file *file, const Elf64_Ehdr *header, unsigned index)
{
    Elf64_Phdr segment;
    file_get(file, header->e_phoff + index * sizeof segment, &segment, sizeof segment);
    return segment;
}

// Where in the file an address is loaded from; 0 if from nowhere.
static uint64_t offset_of(struct file *file, const Elf64_Ehdr *header, uint64_t address)
{
    for (unsigned i = 0; address && i < header->e_phnum; i++) {
        Elf64_Phdr segment = segment_at(file, header, i);
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    }
    return 0;
}

// Goes by the name's hash alone, 31 bits of which the table keeps.
static bool exports(struct file *file, uint64_t gnu_hash, const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;

    struct {
        uint32_t bucket_count, first_hashed, filter_words, shift;
    } table;
    file_get(file, gnu_hash, &table, sizeof table);
    if (table.bucket_count == 0)
        return false;
    uint64_t buckets = gnu_hash + sizeof table + table.filter_words * sizeof(uint64_t);
    uint32_t index = 0;
    file_get(file, buckets + hash % table.bucket_count * sizeof index, &index, sizeof index);

    uint64_t chain = buckets + (table.bucket_count + index - table.first_hashed) * sizeof index;
    uint32_t link = 0;
    for (unsigned i = 0; index != 0 && !(link & 1) && i < MOST_CHAIN; i++) {
        file_get(file, chain + i * sizeof link, &link, sizeof link);
        if ((link ^ hash) <= 1)
            return true;
    }
    return false;
}

bool names_sanitizer(const char *libraries)
{
    static const char runtimes[][16] = {"libasan.", "libhwasan.", "liblsan.", "libtsan.",
                                        "libclang_rt."};
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        if (strstr(libraries, runtimes[i]))
            return true;
    return false;
}

static bool next_entry(struct file *file, const Elf64_Phdr *dynamic, unsigned index,
                       Elf64_Dyn *entry)
{
    if (index >= MOST_DYNAMIC_ENTRIES || index >= dynamic->p_filesz / sizeof *entry)
        return false;
    file_get(file, dynamic->p_offset + index * sizeof *entry, entry, sizeof *entry);
    return entry->d_tag != DT_NULL;
}

// The dynamic section is read through a window of its own, since it points elsewhere.
static void read_libraries(struct file *file, const Elf64_Ehdr *header, const Elf64_Phdr *dynamic,
                           struct program *program)
{
    struct file entries = {.fd = file->fd};
    Elf64_Dyn entry;
    uint64_t strings = 0;
    uint64_t gnu_hash = 0;
    for (unsigned i = 0; next_entry(&entries, dynamic, i, &entry); i++) {
        if (entry.d_tag == DT_STRTAB)
            strings = offset_of(file, header, entry.d_un.d_ptr);
        if (entry.d_tag == DT_GNU_HASH)
            gnu_hash = offset_of(file, header, entry.d_un.d_ptr);
    }

    // clang links a sanitizer into the program. All that replace malloc have this function.
    program->sanitized = gnu_hash && exports(file, gnu_hash, "__sanitizer_get_allocated_size");
    for (unsigned i = 0; strings && next_entry(&entries, dynamic, i, &entry); i++) {
        if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_SONAME)
            continue;
        char name[128];
        file_get_text(file, strings + entry.d_un.d_val, name, sizeof name);
        program->uses_glibc |= strcmp(name, "libc.so.6") == 0 || strstr(name, "ld-linux");
        program->uses_mpi |= strstr(name, "libmpi") != NULL;
        program->sanitized |= names_sanitizer(name);
        if (entry.d_tag == DT_SONAME && program->kind == PROGRAM_STATIC && program->uses_glibc)
            program->kind = PROGRAM_LOADER;
    }
}

static bool has_go_note(struct file *file, const Elf64_Phdr *segment)
{
    static const char type_and_name[8] = "\4\0\0\0Go"; // of its build id
    char notes[256];
    size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    file_get(file, segment->p_offset, notes, size);
    return memmem(notes, size, type_and_name, sizeof type_and_name) != NULL;
}

static void read_elf(struct file *file, struct program *program)
{
    Elf64_Ehdr header;
    file_get(file, 0, &header, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != OWN_MACHINE) {
        program->kind = PROGRAM_FOREIGN;
        return;
    }
    if (header.e_phnum > MOST_SEGMENTS)
        return;

    Elf64_Phdr dynamic = {0};
    program->kind = PROGRAM_STATIC;
    for (unsigned i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(file, &header, i);
        if (segment.p_type == PT_DYNAMIC)
            dynamic = segment;
        if (segment.p_type == PT_NOTE)
            program->in_go |= has_go_note(file, &segment);
        if (segment.p_type == PT_INTERP) {
            char loader[128];
            file_get_text(file, segment.p_offset, loader, sizeof loader);
            program->kind = PROGRAM_DYNAMIC;
            program->uses_glibc = strstr(loader, "/ld-linux") != NULL;
        }
    }
    read_libraries(file, &header, &dynamic, program);
}

static void read_contents(int fd, struct program *program)
{
    struct file file = {.fd = fd};
    char start[INTERPRETER_BYTES];
    file_get_text(&file, 0, start, sizeof start);
    if (strncmp(start, ELFMAG, SELFMAG) == 0) {
        read_elf(&file, program);
    } else if (strncmp(start, "#!", 2) == 0) {
        const char *word = start + 2 + strspn(start + 2, " \t");
        memmove(program->interpreter, word, strcspn(word, " \t\n"));
        program->kind = program->interpreter[0] ? PROGRAM_SCRIPT : PROGRAM_UNKNOWN;
    }
}

struct program program_read(int folder, const char *path)
{
    // Only a regular file is opened: opening a device or a FIFO has effects.
    struct stat status;
    if (!kernel_stat(folder, path, &status) || !S_ISREG(status.st_mode))
        return (struct program){.kind = PROGRAM_ABSENT};

    struct program program = {.kind = PROGRAM_UNKNOWN};
    int fd = path[0] ? kernel_open(folder, path, O_RDONLY) : folder;
    if (fd >= 0)
        read_contents(fd, &program);
    if (fd >= 0 && path[0])
        kernel_close(fd);
    program.changes_ids = program.kind != PROGRAM_SCRIPT &&
                          ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                           (status.st_mode & S_ISGID && status.st_gid != getgid()));
    return program;
}

bool program_find(const char *name, const char *folders, char path[PATH_MAX])
{
    size_t name_bytes = strlen(name) + 1;
    for (const char *next = folders ? folders : "/bin:/usr/bin";; next++) {
        size_t length = strcspn(next, ":");
        struct stat status;
        if (length + 1 + name_bytes <= PATH_MAX) {
            memmove(path, next, length);
            path[length] = '/';
            memmove(path + length + (length > 0), name, name_bytes);
            if (kernel_allows(path, X_OK) && kernel_stat(AT_FDCWD, path, &status) &&
                S_ISREG(status.st_mode))
                return true;
        }
        next += length;
        if (!*next)
            return false;
    }
}
