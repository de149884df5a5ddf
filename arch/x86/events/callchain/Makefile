# SPDX-License-Identifier: GPL-2.0
obj-y					+= user.o
obj-y					+= kernel.o
obj-$(CONFIG_UNWINDER_ORC)		+= orc_cache.o
obj-$(CONFIG_PERF_CALLCHAIN_VERIFY)	+= verify.o
