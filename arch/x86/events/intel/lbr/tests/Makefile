# SPDX-License-Identifier: GPL-2.0
obj-y += select_test.o decode_test.o filter_test.o
