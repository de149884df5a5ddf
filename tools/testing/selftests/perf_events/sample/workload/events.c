// SPDX-License-Identifier: GPL-2.0
/* The table of events: open them, close them, and share them between the workers. */
#include <search.h>
#include <sys/syscall.h>

#include "../lib/ring.h"
#include "workload.h"

#define EVENT_COUNT	24

static struct event events[EVENT_COUNT];

/* Every event's format, by id. A ring may hold records of an event that is closed. */
static void *format_tree;
static pthread_mutex_t format_lock = PTHREAD_MUTEX_INITIALIZER;
/* Held for reading from perf_event_open() until the event is in format_tree. */
static pthread_rwlock_t open_lock = PTHREAD_RWLOCK_INITIALIZER;

struct open_request {
	const struct event_kind *kind;
	struct perf_event_attr attr;
	pid_t tid;
	int cpu;
	int group_fd;
	unsigned long flags;
};

void init_events(void)
{
	for (int i = 0; i < EVENT_COUNT; i++) {
		pthread_rwlock_init(&events[i].lock, NULL);
		pthread_mutex_init(&events[i].ring_lock, NULL);
	}
}

/* Lock an entry with @try_lock: one that holds an event if @in_use is set, or else a free one. */
static struct event *lock_entry(int (*try_lock)(pthread_rwlock_t *), bool in_use)
{
	int start = random_below(EVENT_COUNT);

	for (int i = 0; i < EVENT_COUNT; i++) {
		struct event *event = &events[(start + i) % EVENT_COUNT];

		if (try_lock(&event->lock))
			continue;
		if (!!event->format == in_use)
			return event;
		release_event(event);
	}
	return NULL;
}

/* Return a random event, which stays open until release_event(), or NULL. */
struct event *acquire_event(void)
{
	return lock_entry(pthread_rwlock_tryrdlock, true);
}

void release_event(struct event *event)
{
	pthread_rwlock_unlock(&event->lock);
}

bool has_identifier(const struct event *event)
{
	return event->format->attr.sample_type & PERF_SAMPLE_IDENTIFIER;
}

static int compare_ids(const void *a, const void *b)
{
	const struct event_format *left = a, *right = b;

	return (left->id > right->id) - (left->id < right->id);
}

static const struct event_format *search_format_tree(__u64 id)
{
	const struct event_format key = { .id = id }, *format;
	const struct event_format **node;

	pthread_mutex_lock(&format_lock);
	node = tfind(&key, &format_tree, compare_ids);
	format = node ? *node : NULL;
	pthread_mutex_unlock(&format_lock);
	return format;
}

/* Return the format of the event with @id, or NULL if the workload never opened one. */
const struct event_format *find_format(__u64 id)
{
	const struct event_format *format = search_format_tree(id);

	if (format)
		return format;
	/* With PERF_FLAG_FD_OUTPUT, an event writes before perf_event_open() returns. */
	pthread_rwlock_wrlock(&open_lock);
	pthread_rwlock_unlock(&open_lock);
	return search_format_tree(id);
}

static const struct event_format *add_format(const struct open_request *request, int fd)
{
	struct event_format *format = malloc(sizeof(*format));

	if (!format)
		die("no memory for an event's format");
	*format = (struct event_format){ event_get_id(fd), request->kind, request->attr };
	pthread_mutex_lock(&format_lock);
	if (!tsearch(format, &format_tree, compare_ids))
		die("no memory for a node of format_tree");
	pthread_mutex_unlock(&format_lock);
	return format;
}

static struct open_request generate_request(void)
{
	struct open_request request = { .group_fd = -1 };

	request.kind = select_event_kind();
	request.attr = generate_attr(request.kind);
	request.tid = random_one_in(3) ? -1 : select_task();
	request.cpu = request.tid < 0 || random_one_in(3) ? select_cpu() : -1;
	return request;
}

static bool open_event(struct open_request *request)
{
	struct event *event = lock_entry(pthread_rwlock_trywrlock, false);
	bool opened;

	if (!event)
		return false;
	pthread_rwlock_rdlock(&open_lock);
	event->fd = syscall(__NR_perf_event_open, &request->attr, request->tid, request->cpu,
			    request->group_fd, request->flags | PERF_FLAG_FD_CLOEXEC);
	opened = event->fd >= 0;
	if (opened)
		event->format = add_format(request, event->fd);
	pthread_rwlock_unlock(&open_lock);
	if (opened) {
		event->tid = request->tid;
		event->cpu = request->cpu;
		event->link_fd = -1;
		event->redirected = request->flags & PERF_FLAG_FD_OUTPUT;
		event->data_size = random_one_in(16) ? 0 : PAGE_BYTES << random_below(6);
		event->overwrite = random_one_in(request->attr.write_backward ? 2 : 8);
		if (request->kind->register_fd)
			request->kind->register_fd(event->fd);
		if (!random_one_in(4))
			map_ring(event);
	}
	release_event(event);
	return opened;
}

bool open_single_event(void)
{
	struct open_request request = generate_request();

	return open_event(&request);
}

bool open_inherited_event(void)
{
	struct open_request request = generate_request();

	request.tid = select_task();
	request.attr.inherit = 1;
	request.attr.inherit_stat = random_one_in(2);
	request.attr.inherit_thread = random_one_in(8);
	return open_event(&request);
}

/* Generate a request that has the task, CPU and clock of @other, and @other as its group_fd. */
static struct open_request generate_related_request(const struct event *other)
{
	struct open_request request = generate_request();

	request.tid = other->tid;
	request.cpu = other->cpu;
	request.group_fd = other->fd;
	request.attr.use_clockid = other->format->attr.use_clockid;
	request.attr.clockid = other->format->attr.clockid;
	return request;
}

bool open_sibling_event(struct event *leader)
{
	struct open_request request = generate_related_request(leader);

	request.attr.inherit = leader->format->attr.inherit ^ random_one_in(4);
	return open_event(&request);
}

bool open_redirected_event(struct event *target)
{
	struct open_request request = generate_related_request(target);

	request.flags = PERF_FLAG_FD_OUTPUT | PERF_FLAG_FD_NO_GROUP;
	request.attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	request.attr.sample_id_all = 1;
	request.attr.write_backward = target->format->attr.write_backward;
	request.attr.inherit = random_one_in(2);
	return has_identifier(target) && open_event(&request);
}

/* Any of the mapping, the link and the descriptor may hold the last reference to the event. */
bool close_random_event(void)
{
	struct event *event = lock_entry(pthread_rwlock_trywrlock, true);
	bool close_first = random_one_in(2);

	if (!event)
		return false;
	read_live_ring(event);
	if (close_first)
		CHECK_SYSCALL(close(event->fd));
	if (random_one_in(2))
		detach_link(event);
	unmap_ring(event);
	detach_link(event);
	if (!close_first)
		CHECK_SYSCALL(close(event->fd));
	event->format = NULL;
	release_event(event);
	return true;
}

void close_all_events(void)
{
	while (close_random_event())
		;
}
