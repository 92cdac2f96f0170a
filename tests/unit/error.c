// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sys/resource.h>

#include "schema/base/config.h"
#include "schema/base/file.h"
#include "tests/unit/support.h"

Test(error, a_file_that_is_missing_or_too_large_is_a_lasting_fault)
{
    g_autoptr(GError) missing = NULL;
    g_autoptr(GError) large = NULL;
    cr_assert_null(file_read(scratch_path("absent"), 100, NULL, &missing));
    cr_assert_null(file_read(scratch_file("large", "12345"), 4, NULL, &large));
    cr_assert_eq(error_code(missing), ERROR_LASTING);
    cr_assert_eq(file_errno(missing), ENOENT);
    cr_assert_eq(error_code(large), ERROR_TOO_LARGE);
    cr_assert_not(error_is_passing(large));
    cr_assert_not(error_is_passing(NULL));
}

Test(error, a_lack_of_descriptors_passes_through_every_layer)
{
    const char *path = scratch_file("workviz.yaml", "cluster: c\n");
    g_autoptr(GError) ours = NULL;
    g_autoptr(GError) glibs = NULL;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    g_autoptr(Config) config = config_load(path, &ours);
    g_autoptr(GDir) folder = g_dir_open("/", 0, &glibs);
    setrlimit(RLIMIT_NOFILE, &limit);
    cr_assert(!config && error_is_passing(ours));
    cr_assert(!folder && error_is_passing(glibs));
}

Test(error, a_cause_that_glib_has_no_name_for_is_lasting)
{
    g_autoptr(GError) error = g_error_new(G_FILE_ERROR, g_file_error_from_errno(EXDEV), "moved");
    cr_assert_eq(error_code(error), ERROR_LASTING);
}
