# SPDX-License-Identifier: GPL-2.0-or-later
AC_INIT([workviz], [0.4.0])
AC_CONFIG_AUX_DIR([.autotools])
AC_CONFIG_MACRO_DIRS([.autotools])
AC_CONFIG_SRCDIR([schema/abi/instant.h])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

# Everything that is missing is named at once, at the end.
found=""
missing=""
AC_DEFUN([WORKVIZ_FOUND], [found="$found
  $1"])
AC_DEFUN([WORKVIZ_MISSING], [missing="$missing
  $1 (Debian: $2)"])

# WORKVIZ_LIBRARY(VARIABLE, pkg-config module, least version, Debian package)
# Its headers count as the system's, so that they raise no warnings.
AC_DEFUN([WORKVIZ_LIBRARY], [
    PKG_CHECK_MODULES([$1], [$2 >= $3],
        [WORKVIZ_FOUND([$2 `$PKG_CONFIG --modversion $2 2>/dev/null`])],
        [WORKVIZ_MISSING([$2 $3 or later], [$4])])
    $1_CFLAGS=`echo " ${$1_CFLAGS}" | sed 's/ -I/ -isystem /g'`
])

WORKVIZ_LIBRARY([GLIB], [glib-2.0], [2.68], [libglib2.0-dev])
WORKVIZ_LIBRARY([YAML], [yaml-0.1], [0.2], [libyaml-dev])
WORKVIZ_LIBRARY([ZSTD], [libzstd], [1.4], [libzstd-dev])
WORKVIZ_LIBRARY([XXHASH], [libxxhash], [0.8], [libxxhash-dev])
WORKVIZ_LIBRARY([JSON], [json-c], [0.13], [libjson-c-dev])
WORKVIZ_LIBRARY([PCRE2], [libpcre2-8], [10.30], [libpcre2-dev])
WORKVIZ_LIBRARY([CAIRO], [cairo], [1.14], [libcairo2-dev])
WORKVIZ_LIBRARY([DW], [libdw], [0.176], [libdw-dev])
WORKVIZ_LIBRARY([ELF], [libelf], [0.176], [libelf-dev])
WORKVIZ_LIBRARY([ICU], [icu-uc], [50], [libicu-dev])
WORKVIZ_LIBRARY([NCURSES], [ncursesw], [6], [libncurses-dev])

AC_CHECK_LIB([csv], [csv_parse], [WORKVIZ_FOUND([libcsv])], [WORKVIZ_MISSING([libcsv], [libcsv-dev])])

AC_ARG_WITH([slurm],
    [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed])
AS_HELP_STRING([--without-slurm], [build only the commands that work on files, with no Slurm or MySQL])])
AS_CASE([$with_slurm], [/*], [
    AC_SUBST([SLURM_PREFIX], [$with_slurm])
    slurm_libdir=$with_slurm/lib
    test ! -e "$with_slurm/lib64/libslurm.so" || slurm_libdir=$with_slurm/lib64
    CPPFLAGS="$CPPFLAGS -isystem $with_slurm/include"
], [""|yes|no], [], [AC_MSG_ERROR([--with-slurm takes an absolute path])])
AM_CONDITIONAL([WITH_SLURM], [test "$with_slurm" != no])

AS_IF([test "$with_slurm" != no], [
    AC_DEFINE([WITH_SLURM], [1], [The plugin, workviz-node and the database are built.])
    mysql_module=mysqlclient
    $PKG_CONFIG --exists mysqlclient || ! $PKG_CONFIG --exists libmariadb || mysql_module=libmariadb
    WORKVIZ_LIBRARY([MYSQL], [$mysql_module], [3.1], [libmariadb-dev-compat])
    WORKVIZ_LIBRARY([MHD], [libmicrohttpd], [0.9.71], [libmicrohttpd-dev])
    WORKVIZ_LIBRARY([CURL], [libcurl], [7.61], [libcurl4-openssl-dev])
    WORKVIZ_LIBRARY([MUNGE], [munge], [0.5.13], [libmunge-dev])
    have_slurm=yes
    AC_CHECK_HEADERS([slurm/spank.h slurm/slurmdb.h], [], [have_slurm=no])
    # workviz loads libslurm when it needs it, by the name that a program linked with it would have.
    saved_libs=$LIBS
    LIBS="${slurm_libdir:+-L$slurm_libdir} -lslurm"
    AC_LINK_IFELSE([AC_LANG_CALL([], [slurmdb_jobs_get])],
        [slurm_soname=`$OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *libslurm/libslurm/p'`])
    LIBS=$saved_libs
    test -n "$slurm_soname" || have_slurm=no
    AC_DEFINE_UNQUOTED([LIBSLURM_FILE], ["${slurm_libdir:+$slurm_libdir/}$slurm_soname"], [For dlopen.])
    AS_IF([test $have_slurm = yes], [
        AC_COMPUTE_INT([number], [SLURM_VERSION_NUMBER], [@%:@include <slurm/slurm.h>])
        release=`printf '%d.%02d.%d' $((number >> 16)) $((number >> 8 & 255)) $((number & 255))`
        AC_DEFINE_UNQUOTED([SLURM_RELEASE], ["$release"], [The Slurm that this is built for.])
        WORKVIZ_FOUND([Slurm $release (the plugin loads only in this release)])
        AS_IF([test $((number >> 8)) -lt $((22 << 8 | 5))],
            [WORKVIZ_MISSING([Slurm 22.05 or later, not $release], [libslurm-dev])])
        # For reporter/read/slurm/slurm_compat.h.
        AC_CHECK_DECLS([ASSOC_COND_FLAG_WITH_DELETED, QOS_COND_FLAG_WITH_DELETED,
            slurmdb_config_get_keypairs], [], [], [@%:@include <slurm/slurmdb.h>])
    ], [WORKVIZ_MISSING([Slurm's headers and libslurm; see --with-slurm and --without-slurm], [libslurm-dev])])
], [WORKVIZ_FOUND([no Slurm or MySQL, so only the commands that work on files])])

AC_ARG_WITH([systemdsystemunitdir],
    [AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [for systemd's units @<:@PREFIX/lib/systemd/system@:>@])],
    [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])

# Only the tests need these. The unit tests need Slurm as well.
AC_DEFUN([WORKVIZ_OPTIONAL], [
    AM_CONDITIONAL([HAVE_$1], [$2])
    AS_IF([$2], [WORKVIZ_FOUND([$3, for the tests])],
        [WORKVIZ_FOUND([no $3 (Debian: $4), so some tests cannot run])])
])
PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
test "$with_slurm" != no || have_criterion=no
AC_CHECK_PROGS([MPICC], [mpicc.openmpi mpicc])
AC_CHECK_PROGS([MPICH_CC], [mpicc.mpich])
WORKVIZ_OPTIONAL([CRITERION], [test $have_criterion = yes], [Criterion], [libcriterion-dev])
WORKVIZ_OPTIONAL([MPI], [test -n "$MPICC"], [Open MPI], [libopenmpi-dev])
WORKVIZ_OPTIONAL([MPICH], [test -n "$MPICH_CC"], [MPICH], [libmpich-dev])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([workviz needs:$missing])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([workviz $VERSION will be installed under $prefix, with:$found])
