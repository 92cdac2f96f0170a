# SPDX-License-Identifier: GPL-2.0-or-later
schema_sources += schema/suspension.c schema/suspension.h
