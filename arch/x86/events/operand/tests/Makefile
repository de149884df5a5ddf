# SPDX-License-Identifier: GPL-2.0
obj-y += operand_test.o
