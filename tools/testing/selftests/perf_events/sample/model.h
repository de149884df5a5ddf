/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Drive the software PMU (CONFIG_X86_PMU_MODEL) from a test. The script's
 * language is in Documentation/core-api/perf-sample/model-script.rst.
 */
#ifndef SELFTESTS_PERF_SAMPLE_MODEL_H
#define SELFTESTS_PERF_SAMPLE_MODEL_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODEL_DIR "/sys/kernel/debug/pmu_model/"

/*
 * Open @path. Return -1 if it does not exist, or if the caller is not root and
 * may not access it. Exit on any other error.
 */
static inline int model_open_file(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC);

	if (fd < 0 && errno != ENOENT && !(errno == EACCES && geteuid()))
		err(1, "open %s", path);
	return fd;
}

/* Return the contents of @path, or "" if it is absent. The next call overwrites them. */
static inline char *model_read(const char *path)
{
	static __thread char text[1024];
	int fd = model_open_file(path, O_RDONLY);
	ssize_t size = 0;

	if (fd >= 0) {
		size = read(fd, text, sizeof(text) - 1);
		if (size < 0)
			err(1, "read %s", path);
		close(fd);
	}
	text[size > 0 ? size - 1 : 0] = '\0';
	return text;
}

static inline void model_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

/* Return the profile name, such as "haswell", or "" if the model is not running. */
static inline const char *model_get_profile(void)
{
	static char name[32];

	snprintf(name, sizeof(name), "%.31s", model_read(MODEL_DIR "profile"));
	return name;
}

/*
 * Write @mode to the execution file, and zero the statistics. Return NULL, or else
 * what the mode lacks.
 */
static inline const char *model_set_execution(const char *mode)
{
	int fd = model_open_file(MODEL_DIR "execution", O_WRONLY);
	bool is_written;

	if (fd < 0)
		return "the PMU model is not running";
	is_written = write(fd, mode, strlen(mode)) > 0;
	if (!is_written && errno != ENODEV)
		err(1, "execution=%s", mode);
	close(fd);
	model_write(MODEL_DIR "stats", "0");
	return is_written ? NULL : "the emulator has no plugin for the PMU model";
}

/*
 * Open the script file and set execution=off, so that only scripts are counted.
 * Return the descriptor, or -1 if the model is not running.
 */
static inline int model_open(void)
{
	int fd = model_open_file(MODEL_DIR "script", O_WRONLY);

	if (fd >= 0)
		model_write(MODEL_DIR "execution", "off");
	return fd;
}

/* Run one or more script lines. If the write fails, print the error file and exit. */
static inline void model_run(int fd, const char *format, ...)
{
	va_list args, args_copy;
	char *text;
	int size;

	va_start(args, format);
	va_copy(args_copy, args);
	size = vsnprintf(NULL, 0, format, args);
	text = malloc(size + 1);
	if (!text)
		err(1, "malloc of %d bytes for a script", size + 1);
	vsnprintf(text, size + 1, format, args_copy);
	va_end(args_copy);
	va_end(args);
	if (write(fd, text, size) != size)
		err(1, "script: %s", model_read(MODEL_DIR "error"));
	free(text);
}

static inline void model_reset_stats(void)
{
	model_write(MODEL_DIR "stats", "0");
}

/* Return the value of @name, such as "interrupts", from the stats file. */
static inline unsigned long long model_get_stat(const char *name)
{
	const char *line = strstr(model_read(MODEL_DIR "stats"), name);

	if (!line)
		errx(1, "the model has no statistic %s", name);
	return strtoull(line + strlen(name), NULL, 10);
}

#endif /* SELFTESTS_PERF_SAMPLE_MODEL_H */
