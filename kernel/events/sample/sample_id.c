// SPDX-License-Identifier: GPL-2.0
/*
 * Process ids, and the sample_id_all trailer of records other than samples. All
 * functions are NMI-safe.
 */
#include "handle.h"
#include "sample_id.h"

/* Return 0 for the idle task or a @task outside @ns, and -1 if @task has been reaped. */
static u32 get_pid_nr(struct task_struct *task, struct pid *pid, struct pid_namespace *ns)
{
	return pid_nr_ns(pid, ns) ?: -!pid_alive(task);
}

/**
 * perf_get_task_pids() - look up the pid and tid of a task in any state
 * @task: the task
 * @ns: the PID namespace of the ids
 *
 * Context: Any, including NMI.
 * Return: the word of PERF_SAMPLE_TID.
 */
u64 perf_get_task_pids(struct task_struct *task, struct pid_namespace *ns)
{
	guard(rcu)();
	return perf_make_pair(get_pid_nr(task, task_tgid(task), ns),
			      get_pid_nr(task, task_pid(task), ns));
}

/**
 * perf_event_header__init() - begin a record that is not a sample
 * @header: receives the header
 * @data: receives the values for the trailer; need not be initialized
 * @type: the record's PERF_RECORD_* type
 * @misc: the header's flags
 * @size: the record's size, without the trailer
 * @event: the event that writes it
 *
 * Context: Any, including NMI.
 */
void perf_event_header__init(struct perf_event_header *header, struct perf_sample_data *data,
			     u32 type, u16 misc, u16 size, struct perf_event *event)
{
	*header = (struct perf_event_header){ type, misc, size + perf_trailer_size(event) };
	if (event->attr.sample_id_all)
		perf_sample_save_id_fields(data, event, event->plan.required_flags);
}

/**
 * perf_event__output_id_sample() - end a record that is not a sample
 * @event: the event that writes it
 * @handle: the reservation
 * @sample: the values from perf_event_header__init()
 *
 * Context: Any, including NMI.
 */
void perf_event__output_id_sample(struct perf_event *event, struct perf_output_handle *handle,
				  struct perf_sample_data *sample)
{
	const u8 *field;

	for (field = event->plan.trailer_fields; *field; field++)
		perf_output_put_u64(handle, perf_sample_get_word(sample, *field));
}
