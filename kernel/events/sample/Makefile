# SPDX-License-Identifier: GPL-2.0
obj-y += translate.o
obj-y += plan.o
obj-y += handle.o sample_id.o reserve.o shared.o wakeup.o
obj-y += prepare.o sections.o regs.o ustack.o output.o
obj-y += batch.o
obj-y += lost.o
obj-y += direct.o
obj-$(CONFIG_PERF_TIMER_ADDRESS) += timer.o

obj-$(CONFIG_PERF_SAMPLE_KUNIT_TEST) += tests/
