// SPDX-License-Identifier: GPL-2.0
/* For each rCONFIG on standard input, print it and whether the kernel opens it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

int main(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_RAW };

	while (scanf(" r%llx", &attr.config) == 1) {
		int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

		printf("r%llx %s\n", attr.config,
		       fd >= 0 ? "valid" : errno == EINVAL ? "invalid" : strerror(errno));
		close(fd);
	}
	return 0;
}
