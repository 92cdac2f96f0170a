// SPDX-License-Identifier: GPL-2.0-or-later
// Read before each of the shim's files, to undo a packager's flag: musl has no __snprintf_chk.
#undef _FORTIFY_SOURCE
