# SPDX-License-Identifier: GPL-2.0
obj-y += fixture.o abi.o layout.o encoding.o limits.o reserve.o translate.o
