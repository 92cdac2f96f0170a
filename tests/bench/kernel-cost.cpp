// SPDX-License-Identifier: GPL-2.0-or-later
// Empty Kokkos kernels with the loaded tool, with a tool that does nothing, and with none.
#include <Kokkos_Core.hpp>
#include <mpi.h>

#include "pace.h"

namespace tools = Kokkos::Tools::Experimental;

static tools::EventSet loaded;

static void launch(const tools::EventSet &callbacks, int count)
{
    static const std::string names[] = {"Force::compute", "Integrator::initial_integrate",
                                        "Comm::pack_forward", "Integrator::final_integrate"};
    tools::set_callbacks(callbacks);
    for (int i = 0; i < count; i++)
        Kokkos::parallel_for(names[i % 4], 1, KOKKOS_LAMBDA(int){});
}

static void with_idle_tool(int count)
{
    tools::EventSet idle{};
    idle.begin_parallel_for = [](const char *, uint32_t, uint64_t *) {};
    idle.end_parallel_for = [](uint64_t) {};
    launch(idle, count);
}

int main(int argc, char **argv)
{
    const loop loops[] = {
        {"reads", two_reads},
        {"plain_kernel", [](int count) { launch(tools::EventSet{}, count); }},
        {"idle_kernel", with_idle_tool},
        {"kernel", [](int count) { launch(loaded, count); }},
    };
    MPI_Init(&argc, &argv);
    Kokkos::initialize(argc, argv);
    loaded = tools::get_callbacks();
    pace(loops, 4, 2000);
    Kokkos::finalize();
    return MPI_Finalize();
}
