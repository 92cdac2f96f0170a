# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Installs missing packages and builds in build/. For the project's scripts to source.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$top/build
PATH=$PATH:/usr/sbin:/sbin
# WORKVIZ_SLURM=PREFIX builds for, and runs, the Slurm installed there in place of Debian's.
slurm_prefix=${WORKVIZ_SLURM-}
[[ -z $slurm_prefix || :$PATH: == *":$slurm_prefix/bin:"* ]] ||
    PATH=$slurm_prefix/bin:$slurm_prefix/sbin:$PATH

build_packages=(gcc libc6-dev make autoconf automake libtool pkgconf libslurm-dev libglib2.0-dev
    libmariadb-dev-compat libyaml-dev libcsv-dev libzstd-dev libxxhash-dev libjson-c-dev
    libpcre2-dev libcairo2-dev fonts-dejavu-core libcriterion-dev libdw-dev libelf-dev libncurses-dev
    libicu-dev libmicrohttpd-dev libcurl4-openssl-dev libmunge-dev)
cluster_packages=(slurmctld slurmd slurmdbd slurm-client slurm-wlm-mysql-plugin munge
    mariadb-server openmpi-bin libopenmpi-dev mpich libmpich-dev iproute2 procps jq nginx-light)

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    tail -n 40 <<<"$output" >&2
    die "failed: $*"
}

# Debian starts the servers that it installs. The sandbox runs its own, so a policy forbids that
# for as long as the installation takes.
install_as_root() {
    local policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >"$policy"
        chmod +x "$policy"
    fi
    apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

need_packages() {
    local installed package missing=() sudo=()
    command -v dpkg-query >/dev/null || return 0 # not Debian: configure names what is missing
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    for package in "$@"; do
        grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || sudo=(sudo)
    rm -f "$build/config.status" # so that configure looks again
    quietly "${sudo[@]}" \
        bash -c "$(declare -f install_as_root); install_as_root \"\$@\"" install "${missing[@]}"
}

# build_project TARGET...
build_project() {
    need_packages "${build_packages[@]}" "${cluster_packages[@]}"
    [[ -z $slurm_prefix || -x $slurm_prefix/sbin/slurmd ]] ||
        die "WORKVIZ_SLURM: there is no $slurm_prefix/sbin/slurmd"
    mkdir -p "$build"
    (
        cd "$build" || exit
        exec 9<. && flock 9
        [[ -x $top/configure ]] || quietly autoreconf --install "$top"
        if [[ -f config.status && $(sed -n 's/^SLURM_PREFIX = *//p' Makefile) != "$slurm_prefix" ]]; then
            quietly make distclean
        fi
        if [[ ! -f config.status ]]; then
            echo "Building in $build" >&2
            quietly "$top/configure" ${slurm_prefix:+"--with-slurm=$slurm_prefix"}
        fi
        # Apart, as `all` starts a second make that would race the first.
        quietly make -j "$(nproc)" all
        quietly make -j "$(nproc)" "$@"
    ) || exit
}
