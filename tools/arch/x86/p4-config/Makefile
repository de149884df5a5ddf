# SPDX-License-Identifier: GPL-2.0
# Run "make headers" at the top of the tree first.

KHDR_INCLUDES ?= -isystem ../../../../usr/include
BINDIR ?= /usr/bin
CFLAGS ?= -O2
override CFLAGS += -Wall -Wextra $(KHDR_INCLUDES)

p4-config: p4-config.c

install: p4-config
	install -D -m 755 $< $(DESTDIR)$(BINDIR)/$<

clean:
	$(RM) p4-config

.PHONY: install clean
