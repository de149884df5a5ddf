# SPDX-License-Identifier: GPL-2.0
# The plugin does not count the code that is linked between text_start.o and text_end.o.
obj-y += text_start.o profile.o
obj-y += lbr.o pmi.o ds.o
obj-y += perfmon.o
obj-y += netburst.o
obj-y += execution.o plugin.o
obj-y += core.o nmi.o
obj-y += task.o generic.o rdpmc.o
obj-y += script.o script_input.o
obj-y += debugfs.o init.o
obj-y += singlestep/
obj-y += text_end.o
