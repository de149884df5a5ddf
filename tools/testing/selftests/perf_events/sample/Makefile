# SPDX-License-Identifier: GPL-2.0
# Every .c file here is a test program, and is linked with all of lib/.

CFLAGS += -O1 -g -Wall -pthread $(KHDR_INCLUDES) -I../..
# For the macros that assemble BPF; the C library's headers come first.
CFLAGS += -idirafter ../../../../include
# The tests compare callchains with the expected frames.
CFLAGS += -fno-omit-frame-pointer -fno-inline
# Without lazy binding, a first call into libc causes no extra page fault samples.
LDFLAGS += -Wl,-z,now

TEST_GEN_PROGS := $(basename $(wildcard *.c))
LOCAL_HDRS := $(wildcard *.h lib/*.h workload/*.h)
EXTRA_CLEAN = $(HELPERS) $(WORKLOAD_OBJS)

include ../../lib.mk

HELPERS := $(patsubst lib/%.c,$(OUTPUT)/lib-%.o,$(wildcard lib/*.c))

$(TEST_GEN_PROGS): $(HELPERS)

$(OUTPUT)/lib-%.o: lib/%.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) $< -o $@

WORKLOAD_OBJS := $(patsubst workload/%.c,$(OUTPUT)/workload-%.o,$(wildcard workload/*.c))

$(OUTPUT)/random_workload: $(WORKLOAD_OBJS)

$(OUTPUT)/workload-%.o: workload/%.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) $< -o $@
