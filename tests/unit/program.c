// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/program.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "schema/abi/preload.h"
#include "tests/unit/support.h"

static struct program program_of(const void *bytes, size_t length)
{
    int fd = memfd_create("program", 0);
    cr_assert(write(fd, bytes, length) == (ssize_t)length);
    struct program program = program_read(fd, "");
    close(fd);
    return program;
}

Test(program, reads_a_scripts_first_line)
{
    static const char script[] = "#! \t/bin/tool -x\nrest";
    cr_assert_str_eq(program_of(script, strlen(script)).interpreter, "/bin/tool");
    cr_assert(program_of("#!\n", 3).kind == PROGRAM_UNKNOWN);
    cr_assert(program_of("", 0).kind == PROGRAM_UNKNOWN);

    g_autofree char *endless = g_strdup_printf("#!/%01000d", 0);
    cr_assert(strlen(program_of(endless, 1000).interpreter) < INTERPRETER_BYTES);
}

Test(program, takes_no_folder_or_device_for_one)
{
    cr_assert(program_read(AT_FDCWD, "/").kind == PROGRAM_ABSENT);
    cr_assert(program_read(AT_FDCWD, "/dev/null").kind == PROGRAM_ABSENT);
}

Test(program, comes_to_an_end_on_a_damaged_file)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;
    cr_assert(g_file_get_contents("/bin/true", &bytes, &length, NULL));
    struct program whole = program_of(bytes, length);
    cr_assert(whole.kind == PROGRAM_DYNAMIC && whole.uses_glibc && !whole.sanitized);

    for (size_t i = 4; i < 1200; i++) {
        cr_assert(program_of(bytes, i).kind != PROGRAM_SCRIPT);
        bytes[i] = (char)~bytes[i];
        cr_assert(program_of(bytes, length).kind != PROGRAM_SCRIPT);
        bytes[i] = (char)~bytes[i];
    }
}

Test(program, loses_only_the_shim_from_its_preloads)
{
    const char *cases[][2] = {{"/a/s.so", ""},
                              {"/a/s.so:x.so", "x.so"},
                              {"x.so /a/s.so", "x.so"},
                              {"x.so:s.so y.so:/b/s.so", "x.so:y.so"},
                              {"/a/as.so:s.so.1", "/a/as.so:s.so.1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *list = g_strdup(cases[i][0]);
        cr_assert(preload_remove(list, "s.so") == (strcmp(cases[i][0], cases[i][1]) != 0));
        cr_assert_str_eq(list, cases[i][1]);
    }
}
