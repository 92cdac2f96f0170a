// SPDX-License-Identifier: GPL-2.0-or-later
// Holds a tool that gets at MPI as GOTCHA does for Caliper: it takes a function from the library's
// symbol table, and overwrites the program's import of it.
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int (*next_barrier)(MPI_Comm);
static int (*next_finalize)(void);
static int calls_seen;

static int tool_barrier(MPI_Comm communicator)
{
    calls_seen++;
    return next_barrier(communicator);
}

static int tool_finalize(void)
{
    calls_seen++;
    return next_finalize();
}

static ElfW(Addr) dynamic_value(const struct link_map *map, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = map->l_ld;
    while (entry->d_tag != tag)
        entry++;
    return entry->d_un.d_val;
}

static void *exported(const struct link_map *map, const char *name)
{
    const char *strings = (const char *)dynamic_value(map, DT_STRTAB);
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)dynamic_value(map, DT_SYMTAB);
    while (strcmp(strings + symbol->st_name, name) != 0)
        symbol++;
    return (void *)(map->l_addr + symbol->st_value);
}

static void **import(const struct link_map *map, const char *name)
{
    const char *strings = (const char *)dynamic_value(map, DT_STRTAB);
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_value(map, DT_SYMTAB);
    const ElfW(Rela) *relocation = (const ElfW(Rela) *)dynamic_value(map, DT_JMPREL);
    while (strcmp(strings + symbols[ELF64_R_SYM(relocation->r_info)].st_name, name) != 0)
        relocation++;
    return (void **)(map->l_addr + relocation->r_offset);
}

int main(int argc, char **argv)
{
    struct link_map *program = _r_debug.r_map;
    struct link_map *mpi = program;
    while (!strstr(mpi->l_name, "/libmpi"))
        mpi = mpi->l_next;
    next_barrier = exported(mpi, "MPI_Barrier");
    next_finalize = exported(mpi, "MPI_Finalize");
    *import(program, "MPI_Barrier") = tool_barrier;

    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    *import(program, "MPI_Finalize") = tool_finalize;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    printf("the tool saw %d calls\n", calls_seen);
    return 0;
}
