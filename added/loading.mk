# SPDX-License-Identifier: GPL-2.0-or-later
schema_sources += schema/obstacle.c schema/obstacle.h schema/obstacle_note.c
