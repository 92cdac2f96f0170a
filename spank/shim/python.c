// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/python.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "schema/abi/instant.h"

// Offsets in the structures of CPython's 64-bit builds. A series keeps them from its first release.
static const struct layout {
    uint8_t minor;
    uint8_t state_frame; // in a thread's state
    int8_t cframe_frame; // if that points to a _PyCFrame; else -1
    uint8_t frame_code;
    uint8_t code_instructions;
    uint8_t ascii_text; // in a string
    uint8_t other_text;
} layouts[] = {
    {11, 56, 8, 32, 184, 48, 72}, {12, 56, 0, 0, 192, 40, 56},  {13, 72, -1, 0, 200, 40, 56},
    {14, 72, -1, 0, 208, 40, 56}, {15, 72, -1, 0, 208, 40, 56},
};

enum {
    OBJECT_TYPE = 8,
    FRAME_INSTRUCTION = 56,
    CODE_FILE = 112,
    CODE_QUALIFIED_NAME = 128,
    STRING_LENGTH = 16,
    STRING_STATE = 32,
    STRING_COMPACT = 0x20,
    STRING_ASCII = 0x40,
    REFERENCE_TAGS = 3,
    FINAL_RELEASE = 0xf0,
};

static struct {
    const struct layout *layout;
    const char *(*thread_state)(void);
    int (*line_at)(const char *code, int offset);
    uintptr_t code_type;
    uintptr_t string_type;
    bool trusted; // the layout has once led to a code object
} python;

// Builds without the lock, and those for debugging, have other layouts.
static bool find_interpreter(const struct object *object, void *unused)
{
    (void)unused;
    const unsigned long *version = (const unsigned long *)object_lookup(object, "Py_Version");
    python.thread_state =
        (const char *(*)(void))object_lookup(object, "PyGILState_GetThisThreadState");
    python.line_at = (int (*)(const char *, int))object_lookup(object, "PyCode_Addr2Line");
    if (!version || !python.thread_state || !python.line_at ||
        object_lookup(object, "_Py_DecRefShared") || object_lookup(object, "_Py_NegativeRefcount"))
        return false;
    python.code_type = objects_lookup("PyCode_Type"); // the program may hold the copy in use
    python.string_type = objects_lookup("PyUnicode_Type");
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (*version >> 16 == (3U << 8 | layouts[i].minor) && (*version & 0xff) == FINAL_RELEASE)
            python.layout = &layouts[i];
    return true;
}

bool python_calls_through(const struct object *object)
{
    return strstr(object->path, "mpi4py/MPI") &&
           (python.layout || (objects_find(find_interpreter, NULL) && python.layout));
}

// Has the kernel compare a word, which fails where a load would crash.
static bool is_readable(const void *word)
{
    int saved_errno = errno;
    bool readable =
        syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0) >= 0 || errno == EAGAIN;
    errno = saved_errno;
    return readable;
}

static const char *follow(const char *object, size_t offset)
{
    return object && (python.trusted || is_readable(object + offset))
               ? *(const char *const *)(object + offset)
               : NULL;
}

struct python_spot python_spot(void)
{
    const struct layout *layout = python.layout;
    const char *frame = follow(python.thread_state(), layout->state_frame);
    frame = layout->cframe_frame < 0 ? frame : follow(frame, (size_t)layout->cframe_frame);
    const char *code =
        (const char *)((uintptr_t)follow(frame, layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS);
    if (!code || (uintptr_t)follow(code, OBJECT_TYPE) != python.code_type)
        return (struct python_spot){0};
    python.trusted = true;
    const char *instruction = follow(frame, FRAME_INSTRUCTION);
    return (struct python_spot){code, instruction,
                                scramble((uintptr_t)follow(code, CODE_QUALIFIED_NAME)) +
                                    (uintptr_t)instruction};
}

// As UTF-8: the end of it, if there is no room for all.
static bool copy_string(const char *string, char *text, size_t size)
{
    if (!string || !is_readable(string + OBJECT_TYPE) ||
        (uintptr_t)follow(string, OBJECT_TYPE) != python.string_type)
        return false;
    uint32_t state = *(const uint32_t *)(string + STRING_STATE);
    size_t width = state >> 2 & 7;
    const char *units =
        string + (state & STRING_ASCII ? python.layout->ascii_text : python.layout->other_text);
    char *start = text + size - 1;
    size_t left = state & STRING_COMPACT ? *(const size_t *)(string + STRING_LENGTH) : 0;
    for (*start = '\0'; left-- > 0 && start - text >= 4;) {
        uint32_t point = 0;
        memmove(&point, units + left * width, width < sizeof point ? width : sizeof point);
        unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        for (unsigned i = 0; i < more; i++, point >>= 6)
            *--start = (char)(0x80 | (point & 0x3f));
        *--start = (char)(more ? 0xff80U >> more | point : point);
    }
    memmove(text, start, strlen(start) + 1);
    return text[0];
}

bool python_describe(struct python_spot spot, struct python_line *line)
{
    ptrdiff_t offset = spot.instruction - (spot.code + python.layout->code_instructions);
    int number = offset >= 0 && offset < INT32_MAX ? python.line_at(spot.code, (int)offset) : 0;
    line->number = (uint32_t)number;
    return number > 0 && copy_string(follow(spot.code, CODE_FILE), line->file, sizeof line->file) &&
           copy_string(follow(spot.code, CODE_QUALIFIED_NAME), line->function,
                       sizeof line->function);
}
