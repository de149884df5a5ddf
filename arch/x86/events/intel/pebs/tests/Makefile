# SPDX-License-Identifier: GPL-2.0
obj-y += data_src_test.o decode_test.o buffer_test.o clock_test.o
