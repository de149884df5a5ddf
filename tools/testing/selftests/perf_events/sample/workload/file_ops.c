// SPDX-License-Identifier: GPL-2.0
/* Operations on an event's descriptor: ioctl(), read(), poll() and SIGIO. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "../lib/ring.h"
#include "workload.h"

static bool call_group_ioctl(struct event *event, unsigned long request)
{
	return !ioctl(event->fd, request, random_one_in(2) ? PERF_IOC_FLAG_GROUP : 0);
}

bool enable_event(struct event *event)
{
	return call_group_ioctl(event, PERF_EVENT_IOC_ENABLE);
}

bool disable_event(struct event *event)
{
	return call_group_ioctl(event, PERF_EVENT_IOC_DISABLE);
}

bool reset_event(struct event *event)
{
	return call_group_ioctl(event, PERF_EVENT_IOC_RESET);
}

bool refresh_event(struct event *event)
{
	return !ioctl(event->fd, PERF_EVENT_IOC_REFRESH, (int)random_below(16));
}

bool set_period(struct event *event)
{
	__u64 period = generate_period(event->format->kind, event->format->attr.freq);

	return !ioctl(event->fd, PERF_EVENT_IOC_PERIOD, &period);
}

bool set_output(struct event *event)
{
	struct event *target;
	bool redirected = false;

	/* The ioctl fails with EBUSY for an event that has a mapping. */
	if (random_one_in(2))
		unmap_ring(event);
	/* The kernel accepts only a target with the same task or CPU, so try several. */
	for (int i = 0; i < 8 && !redirected && has_identifier(event); i++) {
		target = acquire_event();
		if (!target)
			break;
		if (has_identifier(target)) {
			__atomic_store_n(&event->redirected, true, __ATOMIC_SEQ_CST);
			redirected = !ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, target->fd);
		}
		release_event(target);
	}
	return redirected;
}

bool clear_output(struct event *event)
{
	return !ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, -1L);
}

bool set_filter(struct event *event)
{
	static const char *const filters[] = { "common_pid != 1", "common_pid & 1", "invalid ==" };

	return !ioctl(event->fd, PERF_EVENT_IOC_SET_FILTER, RANDOM_ELEMENT(filters));
}

bool verify_id(struct event *event)
{
	__u64 id = event_get_id(event->fd);

	if (id != event->format->id)
		die("PERF_EVENT_IOC_ID returned %llu, expected %llu", id, event->format->id);
	return true;
}

bool modify_attributes(struct event *event)
{
	struct perf_event_attr attr = event->format->attr;

	if (attr.type == PERF_TYPE_BREAKPOINT)
		generate_breakpoint(&attr);
	attr.disabled = random_one_in(4);
	return !ioctl(event->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr);
}

bool read_counts(struct event *event)
{
	const __u64 times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	__u64 format = event->format->attr.read_format;
	__u64 words[256], word_count;
	ssize_t size = read(event->fd, words, sizeof(words));

	/* An event in the error state returns 0. */
	if (size <= 0)
		return false;
	word_count = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	if (format & PERF_FORMAT_GROUP)
		word_count = 1 + words[0] * word_count;
	word_count += __builtin_popcountll(format & times);
	if (size != word_count * sizeof(*words))
		die("read() returned %zd bytes for read_format %#llx, expected %llu",
		    size, format, word_count * sizeof(*words));
	return true;
}

bool poll_event(struct event *event)
{
	struct pollfd request = { event->fd, POLLIN };

	return poll(&request, 1, random_below(2)) > 0 && request.revents & POLLIN;
}

/* The epoll instance stays on the ring's wait queue while access_memory() produces records. */
bool epoll_event(struct event *event)
{
	struct epoll_event request = { .events = EPOLLIN | (random_one_in(2) ? EPOLLET : 0) };
	int epoll_fd = CHECK_SYSCALL(epoll_create1(EPOLL_CLOEXEC));
	bool ready;

	CHECK_SYSCALL(epoll_ctl(epoll_fd, EPOLL_CTL_ADD, event->fd, &request));
	access_memory();
	ready = epoll_wait(epoll_fd, &request, 1, random_below(2)) > 0;
	CHECK_SYSCALL(close(epoll_fd));
	return ready;
}

bool toggle_async(struct event *event)
{
	return !fcntl(event->fd, F_SETOWN, getpid()) &&
	       !fcntl(event->fd, F_SETFL, random_one_in(4) ? 0 : O_ASYNC);
}

/* SIGIO is blocked, because a handler could cause the next overflow and so run forever. */
bool receive_sigio(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	return sigtimedwait(&signals, NULL, &(struct timespec){}) == SIGIO;
}

bool toggle_task_events(void)
{
	return !prctl(PR_TASK_PERF_EVENTS_DISABLE) && !prctl(PR_TASK_PERF_EVENTS_ENABLE);
}
