// SPDX-License-Identifier: GPL-2.0-or-later
// Prints which ways to the address of an MPI function agree, and calls it by each. With -DLIBRARY
// it is the library that has two more of them.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

typedef int (*barrier)(MPI_Comm);

#ifdef LIBRARY

barrier library_variable = MPI_Barrier;

barrier library_address(void)
{
    return MPI_Barrier;
}

#else

extern barrier library_variable;
barrier library_address(void);

static volatile barrier own_variable = MPI_Barrier;

int main(int argc, char **argv)
{
    const barrier ways[] = {MPI_Barrier,
                            PMPI_Barrier,
                            own_variable,
                            library_variable,
                            library_address(),
                            (barrier)dlsym(RTLD_DEFAULT, "MPI_Barrier"),
                            (barrier)dlsym(RTLD_NEXT, "MPI_Barrier"),
                            (barrier)dlsym(RTLD_DEFAULT, "PMPI_Barrier")};
    const int count = sizeof ways / sizeof *ways;
    printf("%d\n", (void *)MPI_Init == dlsym(RTLD_DEFAULT, "MPI_Init"));
    MPI_Init(&argc, &argv);
    for (int i = 0; i < count; i++) {
        Dl_info info = {0};
        dladdr((void *)ways[i], &info);
        printf("%s %s %d ", info.dli_fname, info.dli_sname, info.dli_saddr == (void *)ways[i]);
        for (int j = 0; j < count; j++)
            putchar(ways[i] == ways[j] ? '=' : '.');
        putchar('\n');
        ways[i](MPI_COMM_WORLD);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

#endif
