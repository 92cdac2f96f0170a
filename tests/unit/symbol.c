// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/symbol.h"

#include "tests/unit/support.h"

Test(symbol, knows_each_spelling_of_a_call)
{
    const char *names[] = {"MPI_Send",        "MPI_Send_c",        "mpi_send",
                           "mpi_send_",       "mpi_send__",        "MPI_SEND",
                           "mpi_send_f08_",   "mpi_send_f08ts_",   "mpi_send_f08ts_large_",
                           "mpi_send_c_f08_", "mpi_send_c_f08ts_", "mpi_send_f08_c_"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct symbol symbol;
        cr_assert(symbol_parse(names[i], &symbol), "%s", names[i]);
        cr_assert(symbol.call == CALL_Send && symbol.fortran == (i >= 2), "%s", names[i]);
        cr_assert_not(symbol.profiling, "%s", names[i]);

        g_autofree char *shifted = g_strconcat(names[i][0] == 'M' ? "P" : "p", names[i], NULL);
        cr_assert(symbol_parse(shifted, &symbol), "%s", shifted);
        cr_assert(symbol.call == CALL_Send && symbol.profiling, "%s", shifted);
    }
}

Test(symbol, leaves_other_names_alone)
{
    const char *names[] = {
        "PPMPI_Send", "MPI_Send_all", "mpi_send_all_", "MPI_Initialized", "MPI_Comm_rank",
        "MPI_Send_",  "mpi_send___",  "MPI_",          "MPI_COMM_DUP_FN", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        cr_assert_not(symbol_parse(names[i], &(struct symbol){0}), "%s", names[i]);
}
