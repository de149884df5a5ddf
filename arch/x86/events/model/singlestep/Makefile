# SPDX-License-Identifier: GPL-2.0
obj-y += step.o events.o decode.o cache.o
