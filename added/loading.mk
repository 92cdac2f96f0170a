# SPDX-License-Identifier: GPL-2.0-or-later
schema_sources += schema/obstacle.c schema/obstacle.h schema/obstacle_note.c
schema_sources += schema/handover.c schema/handover.h schema/kernel.h schema/program.c schema/program.h
unit_sources += tests/unit/program.c
