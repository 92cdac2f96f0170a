# SPDX-License-Identifier: GPL-2.0-or-later
# The last rank is late by 0.6 s before line 12, and by 0.3 s before line 21.
import time

from mpi4py import MPI

world = MPI.COMM_WORLD

class Solver:
    def étape(self):
        time.sleep(0.02 + 0.2 * world.rank)
        world.Barrier()


for _ in range(3):
    Solver().étape()
time.sleep(0.3 * world.rank)
request = world.Ibarrier()
while not request.Test():
    time.sleep(0.005)
world.Barrier()
