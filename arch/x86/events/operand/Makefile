# SPDX-License-Identifier: GPL-2.0
obj-y += previous.o decode.o address.o
obj-y += forms.o forms_legacy.o forms_vex.o forms_evex.o

obj-$(CONFIG_PERF_SAMPLE_KUNIT_TEST) += tests/
