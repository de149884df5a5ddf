// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's script file: turns write() calls into whole lines of lower-case
 * ASCII for script.c. Nothing here may run in NMI.
 *
 * A write that does not end in a newline is ambiguous. A test that writes
 * "op repeat=1" expects it to have run on return, while cat may continue with
 * "00\n". The size distinguishes them: cat, dd and stdio split a stream only at
 * multiples of STREAM_BLOCK_SIZE, so only a write of such a size is continued.
 */
#include <linux/cleanup.h>
#include <linux/ctype.h>
#include <linux/fs.h>
#include <linux/minmax.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "model.h"
#include "script.h"

#define STREAM_BLOCK_SIZE	512
#define MAX_WRITE		SZ_1M
#define MAX_PARTIAL_LINE	SZ_1M
#define UTF8_BOM		"\xef\xbb\xbf"

/**
 * struct script_file - the state of an open script file
 * @timing: the interpreter's state
 * @lock: protects the members below; not held while a script runs
 * @partial_line: the unterminated end of the previous write, or NULL
 * @partial_size: its size in bytes
 * @nr_lines: the complete lines in the earlier writes of this stream
 */
struct script_file {
	struct script_timing timing;
	struct mutex lock;	/* threads may share the file */
	char *partial_line;
	size_t partial_size;
	unsigned int nr_lines;
};

static void reset_stream(struct script_file *script)
{
	kvfree(script->partial_line);
	script->partial_line = NULL;
	script->partial_size = 0;
	script->nr_lines = 0;
}

/* Return the size of the complete lines in @text. A final CR may be half of a CRLF. */
static size_t get_complete_size(const char *text, size_t size)
{
	if (text[size - 1] == '\r')
		size--;
	while (size && text[size - 1] != '\n' && text[size - 1] != '\r')
		size--;
	return size;
}

/*
 * Rewrite @size bytes of @text in place as a string: in lower case, with LF line
 * ends, and without comments and byte order marks. @text[@size] must be NUL.
 * Return the number of line ends, or -EINVAL for an invalid byte.
 */
static int normalize_text(char *text, size_t size, unsigned int first_line_number)
{
	const char *input = text, *line_start = text, *end = text + size;
	bool in_comment = false;
	int nr_lines = 0;

	while (input < end) {
		u8 byte = *input++;

		if (byte == '\n' || byte == '\r') {
			input += byte == '\r' && *input == '\n';
			*text++ = '\n';
			line_start = input;
			in_comment = false;
			nr_lines++;
		} else if (byte == '#' || (in_comment && byte)) {
			in_comment = true;
		} else if (byte == '\t' || (isascii(byte) && isprint(byte))) {
			*text++ = tolower(byte);
		} else if (input - 1 == line_start && strstarts(line_start, UTF8_BOM)) {
			line_start += strlen(UTF8_BOM);
			input = line_start;
		} else {
			return pmu_model_script_set_error(first_line_number + nr_lines,
							  "invalid byte 0x%02x in column %td",
							  byte, input - line_start);
		}
	}
	*text = '\0';
	return nr_lines;
}

/* Save the unterminated end of @text for the next write, and remove it from *@size. */
static int save_partial_line(struct script_file *script, char *text, size_t *size,
			     unsigned int line_number)
{
	size_t complete_size = get_complete_size(text, *size);
	size_t partial_size = *size - complete_size;

	if (!partial_size)
		return 0;
	if (partial_size > MAX_PARTIAL_LINE)
		return pmu_model_script_set_error(line_number, "longer than %d bytes",
						  MAX_PARTIAL_LINE);
	script->partial_line = kvmemdup(text + complete_size, partial_size, GFP_KERNEL);
	if (!script->partial_line)
		return -ENOMEM;
	script->partial_size = partial_size;
	text[complete_size] = '\0';
	*size = complete_size;
	return 0;
}

/*
 * Append @size bytes of @buffer to the partial line; @size is 0 at the end of the
 * stream. Return the normalized lines that are ready to run, or an error pointer,
 * and set *@line_number to the number of the first.
 */
static char *read_lines(struct script_file *script, const char __user *buffer, size_t size,
			unsigned int *line_number)
{
	bool is_continued = size && !(size % STREAM_BLOCK_SIZE);
	size_t text_size;
	char *text;
	int ret;

	guard(mutex)(&script->lock);
	*line_number = script->nr_lines + 1;
	text_size = script->partial_size + size;
	text = kvzalloc(text_size + 1, GFP_KERNEL);
	if (!text)
		return ERR_PTR(-ENOMEM);
	if (script->partial_line)
		memcpy(text, script->partial_line, script->partial_size);
	ret = copy_from_user(text + script->partial_size, buffer, size) ? -EFAULT : 0;
	reset_stream(script);

	if (!ret && is_continued)
		ret = save_partial_line(script, text, &text_size, *line_number);
	if (!ret)
		ret = normalize_text(text, text_size, *line_number);
	if (ret < 0) {
		kvfree(text);
		return ERR_PTR(ret);
	}
	if (is_continued)
		script->nr_lines = *line_number - 1 + ret;
	return text;
}

static int execute_input(struct script_file *script, const char __user *buffer, size_t size)
{
	unsigned int line_number;
	char *text = read_lines(script, buffer, size, &line_number);
	int err = PTR_ERR_OR_ZERO(text);

	if (!err) {
		err = pmu_model_script_execute(&script->timing, text, line_number);
		kvfree(text);
	}
	if (err) {
		guard(mutex)(&script->lock);
		reset_stream(script);
	}
	return err;
}

static ssize_t script_write(struct file *file, const char __user *buffer, size_t size,
			    loff_t *pos)
{
	if (!size)
		return 0;
	size = min_t(size_t, size, MAX_WRITE);
	return execute_input(file->private_data, buffer, size) ?: size;
}

static int script_open(struct inode *inode, struct file *file)
{
	struct script_file *script = kzalloc(sizeof(*script), GFP_KERNEL);

	if (!script)
		return -ENOMEM;
	mutex_init(&script->lock);
	file->private_data = script;
	return 0;
}

static int script_release(struct inode *inode, struct file *file)
{
	struct script_file *script = file->private_data;

	/* A killed writer's line is truncated, and a kernel thread has no user registers. */
	if (script->partial_line && !(current->flags & (PF_SIGNALED | PF_KTHREAD)))
		execute_input(script, NULL, 0);
	reset_stream(script);
	kfree(script);
	return 0;
}

const struct file_operations pmu_model_script_fops = {
	.open		= script_open,
	.write		= script_write,
	.release	= script_release,
};
