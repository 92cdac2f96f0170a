# SPDX-License-Identifier: GPL-2.0-or-later
"""Cuts points in two at their median, again and again, with a new communicator for each cut.

Usage: bisection.py CLOUDS
"""
import random
import sys

from mpi4py import MPI


def bisect(comm: MPI.Comm, points: list[float]) -> list[float]:
    """Returns this rank's share, in which each point is below those of the next rank."""
    if comm.size == 1:
        return points
    everyone = sorted(point for some in comm.allgather(points) for point in some)
    upper = comm.rank >= comm.size // 2
    middle = len(everyone) // 2
    half = comm.Split(int(upper))
    ours = everyone[middle:] if upper else everyone[:middle]
    share = bisect(half, ours[half.rank :: half.size])
    half.Free()
    return share


random.seed(MPI.COMM_WORLD.rank)
clouds = ([random.random() for _ in range(8)] for _ in range(int(sys.argv[1])))
total = sum(sum(bisect(MPI.COMM_WORLD, cloud)) for cloud in clouds)
totals = MPI.COMM_WORLD.gather(round(total, 6))
if totals:
    print(totals)
