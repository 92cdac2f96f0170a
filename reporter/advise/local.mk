# SPDX-License-Identifier: GPL-2.0-or-later
workviz_sources += \
	reporter/advise/habits.c reporter/advise/habits.h \
	reporter/advise/letter.c reporter/advise/letter.h \
	reporter/advise/main.c \
	reporter/advise/post.c reporter/advise/post.h

reporter/advise/letter.$(OBJEXT): $(srcdir)/etc/letter.txt
