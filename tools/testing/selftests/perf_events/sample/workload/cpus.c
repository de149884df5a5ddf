// SPDX-License-Identifier: GPL-2.0
/* The CPUs that the workload uses, and CPU hotplug. */
#include <fcntl.h>
#include <stdio.h>

#include "workload.h"

/* Tasks and events must often meet on one CPU, even on a large machine. */
#define MAX_CPU_COUNT	4

static int cpus[MAX_CPU_COUNT], cpu_count;

void init_cpus(void)
{
	cpu_set_t allowed, used;

	CHECK_SYSCALL(sched_getaffinity(0, sizeof(allowed), &allowed));
	CPU_ZERO(&used);
	for (int cpu = 0; cpu < CPU_SETSIZE && cpu_count < MAX_CPU_COUNT; cpu++) {
		if (CPU_ISSET(cpu, &allowed)) {
			CPU_SET(cpu, &used);
			cpus[cpu_count++] = cpu;
		}
	}
	CHECK_SYSCALL(sched_setaffinity(0, sizeof(used), &used));
}

/* Return a CPU that was online when the program started. */
int select_cpu(void)
{
	return cpus[random_below(cpu_count)];
}

static int open_online_file(int cpu)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return open(path, O_WRONLY | O_CLOEXEC);
}

static bool set_cpu_online(int cpu, bool online)
{
	int fd = CHECK_SYSCALL(open_online_file(cpu));
	bool written = write(fd, online ? "1" : "0", 1) == 1;

	close(fd);
	return written;
}

const char *check_hotplug(void)
{
	int fd;

	if (!options.hotplug)
		return "no --hotplug option";
	if (cpu_count < 2)
		return "no second CPU";
	fd = open_online_file(cpus[1]);
	if (fd < 0)
		return "no CPU hotplug";
	close(fd);
	return NULL;
}

/* Take a CPU other than cpus[0] offline, and bring it online again. */
bool cycle_cpu(void)
{
	static pthread_mutex_t hotplug_lock = PTHREAD_MUTEX_INITIALIZER;
	int cpu = cpus[1 + random_below(cpu_count - 1)];
	bool offline;

	if (pthread_mutex_trylock(&hotplug_lock))
		return false;
	offline = set_cpu_online(cpu, false);
	usleep(random_below(20000));
	if (!set_cpu_online(cpu, true))
		die("cannot bring CPU %d online: %m", cpu);
	pthread_mutex_unlock(&hotplug_lock);
	return offline;
}

void restore_cpus(void)
{
	for (int i = 1; i < cpu_count && !check_hotplug(); i++) {
		if (!set_cpu_online(cpus[i], true))
			warn("cannot bring CPU %d online", cpus[i]);
	}
}
