# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034 # for the scripts that source this
# The Debian packages that the tests need, beyond those of the build and the sandbox.
test_packages=(bats binutils bsdutils chromium curl g++ gfortran hpcc lammps lammps-examples
    libomp5 libtrilinos-kokkos-dev man-db msmtp musl-tools openssl poppler-utils prometheus
    python3-aiosmtpd python3-mpi4py quantum-espresso quantum-espresso-data time tmux ucx-utils xz-utils)
[[ $(uname -m) != x86_64 ]] || test_packages+=(libc6-i386)
