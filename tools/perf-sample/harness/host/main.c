// SPDX-License-Identifier: GPL-2.0
/* Usage: harness SUBJECT REFERENCE [PEER] -- COMMAND [ARGUMENT...] */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

/* Parse the argument @name, such as 1000, 0x10 or 1e8. Exit unless it is from @min to @max. */
double parse_number(const char *name, const char *text, double min, double max)
{
	char *end;
	double value = strtod(text ?: "", &end);

	if (!text || end == text || *end || !(value >= min && value <= max))
		errx(2, "%s=%s is not a number from %g to %g", name, text ?: "", min, max);
	return value;
}

static int run_releases_command(char **arguments)
{
	for (int i = 0; i < nr_kernels; i++)
		puts(kernels[i].image->release);
	return 0;
}

static const struct command {
	const char *name;
	int (*run)(char **arguments);
} commands[] = {
	{ "bench", run_bench_command },
	{ "cold", run_cold_command },
	{ "list", run_list_command },
	{ "race", run_race_command },
	{ "releases", run_releases_command },
	{ "replay", run_replay_command },
	{ "test", run_test_command },
	{}
};

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	while (*++argv && strcmp(*argv, "--"))
		load_kernel(*argv);
	if (nr_kernels < 2 || !argv[0] || !argv[1])
		errx(2, "usage: harness SUBJECT REFERENCE [PEER] -- COMMAND [ARGUMENT...]");

	for (const struct command *command = commands; command->name; command++)
		if (!strcmp(command->name, argv[1]))
			return command->run(argv + 2);
	errx(2, "COMMAND=%s is not one of: bench cold list race releases replay test", argv[1]);
}
