// SPDX-License-Identifier: GPL-2.0
/* A leader that the kernel has detached from its context accepts no sibling, and can be closed. */
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

enum detach_cause { DETACH_BY_HOTPLUG, DETACH_BY_EXEC, DETACH_BY_EXIT };

FIXTURE(leader)
{
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;
	int fd;
	int child_socket;
};

FIXTURE_VARIANT(leader)
{
	enum detach_cause cause;
};

FIXTURE_VARIANT_ADD(leader, cpu_hotplug) { .cause = DETACH_BY_HOTPLUG };
FIXTURE_VARIANT_ADD(leader, remove_on_exec) { .cause = DETACH_BY_EXEC };
FIXTURE_VARIANT_ADD(leader, task_exit) { .cause = DETACH_BY_EXIT };

/* Fork a child that waits for one byte on *@socket_fd, and then echoes it by executing cat. */
static pid_t fork_child(int *socket_fd)
{
	int sockets[2];
	pid_t child;
	char byte;

	CHECK_SYSCALL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets));
	child = CHECK_SYSCALL(fork());
	if (child) {
		close(sockets[1]);
		*socket_fd = sockets[0];
		return child;
	}
	close(sockets[0]);
	CHECK_SYSCALL(dup2(sockets[1], STDIN_FILENO));
	CHECK_SYSCALL(dup2(sockets[1], STDOUT_FILENO));
	if (CHECK_SYSCALL(recv(STDIN_FILENO, &byte, 1, MSG_PEEK)))
		CHECK_SYSCALL(execlp("cat", "cat", NULL));
	_exit(0);
}

FIXTURE_SETUP(leader)
{
	self->pid = -1;
	self->cpu = -1;
	if (variant->cause == DETACH_BY_HOTPLUG) {
		self->cpu = get_allowed_cpu(1);
		if (!cpu_is_hotpluggable(self->cpu))
			SKIP(return, "needs a second CPU that supports hotplug");
		pin_to_cpu(0);
	} else {
		self->pid = fork_child(&self->child_socket);
	}
	self->attr = make_fault_attr(0);
	self->attr.disabled = 0;
	self->attr.remove_on_exec = variant->cause == DETACH_BY_EXEC;
	self->fd = CHECK_SYSCALL(event_open(&self->attr, self->pid, self->cpu, -1));
	self->attr.remove_on_exec = 0;
}

FIXTURE_TEARDOWN(leader)
{
}

static void detach_leader(FIXTURE_DATA(leader) *self, enum detach_cause cause)
{
	siginfo_t info;
	char byte = 0;

	switch (cause) {
	case DETACH_BY_HOTPLUG:
		cpu_set_online(self->cpu, false);
		cpu_set_online(self->cpu, true);
		break;
	case DETACH_BY_EXEC:
		CHECK_SYSCALL(write(self->child_socket, &byte, 1));
		if (!CHECK_SYSCALL(read(self->child_socket, &byte, 1)))
			die("child %d exited without executing cat", self->pid);
		break;
	case DETACH_BY_EXIT:
		close(self->child_socket);
		CHECK_SYSCALL(waitid(P_PID, self->pid, &info, WEXITED | WNOWAIT));
		break;
	}
}

/*
 * Close @leader_fd, reuse its memory for the members of a new group, and close
 * @sibling_fd. A sibling that still points to the freed leader corrupts that group.
 */
static void check_close(struct __test_metadata *_metadata, const struct perf_event_attr *attr,
			int leader_fd, int sibling_fd)
{
	int group_fd = CHECK_SYSCALL(event_open(attr, 0, -1, -1));

	CHECK_SYSCALL(close(leader_fd));
	usleep(200000);		/* the event is freed after an RCU grace period */
	for (int i = 0; i < 100; i++)
		CHECK_SYSCALL(event_open(attr, 0, -1, group_fd));
	if (sibling_fd >= 0)
		CHECK_SYSCALL(close(sibling_fd));
	usleep(10000);		/* schedule the group out and in */
	trigger_page_faults(8);
	EXPECT_LE(8, event_read_count(attr, group_fd).value);
}

TEST_F(leader, rejects_new_sibling)
{
	int sibling_fd;

	detach_leader(self, variant->cause);
	sibling_fd = event_open(&self->attr, self->pid, self->cpu, self->fd);
	EXPECT_EQ(-1, sibling_fd);
	check_close(_metadata, &self->attr, self->fd, sibling_fd);
}

TEST_F(leader, closes_before_existing_sibling)
{
	int sibling_fd = CHECK_SYSCALL(event_open(&self->attr, self->pid, self->cpu, self->fd));

	detach_leader(self, variant->cause);
	check_close(_metadata, &self->attr, self->fd, sibling_fd);
}

/* A wake-up for a context switch of the dying CPU would never run, and close() would hang. */
TEST(reenabled_event_closes_after_second_hotplug)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = PERF_COUNT_SW_DUMMY,
		.context_switch = 1, .watermark = 1, .wakeup_watermark = 1,
	};
	int cpu = get_allowed_cpu(1), fd;
	void *ring;

	if (!cpu_is_hotpluggable(cpu))
		SKIP(return, "needs a second CPU that supports hotplug");
	pin_to_cpu(0);
	fd = CHECK_SYSCALL(event_open(&attr, -1, cpu, -1));
	ring = map_pages(2 * PAGE_BYTES, PROT_READ, MAP_SHARED, fd);

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
		cpu_set_online(cpu, false);
		cpu_set_online(cpu, true);
	}
	ASSERT_EQ(0, munmap(ring, 2 * PAGE_BYTES));
	EXPECT_EQ(0, close(fd));
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
