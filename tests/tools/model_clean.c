// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: model_clean CYCLES_PER_NS RAW CLEAN
 * Cleans a file by the tests' own model of the rules, and prints the counters in the order of
 * tests/cases/sanitizer/cases.tsv. A rate of 0 skips rule 3.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "support/sanitizer_model.h"

int main(int argc, char **argv)
{
	struct sanitizer_settings settings = { 0 };
	struct sanitizer_counters counters;
	struct ft_record *records;
	struct stat status;
	size_t count;
	FILE *file;

	if (argc != 4)
		errx(2, "usage: model_clean CYCLES_PER_NS RAW CLEAN");
	settings.cycles_per_ns = strtod(argv[1], NULL);
	file = fopen(argv[2], "r");
	if (!file || fstat(fileno(file), &status))
		err(1, "%s", argv[2]);
	count = status.st_size / sizeof(*records);
	records = malloc(status.st_size);
	if (!records || fread(records, sizeof(*records), count, file) != count || fclose(file))
		err(1, "%s", argv[2]);

	counters = model_clean(&settings, records, count);

	file = fopen(argv[3], "w");
	if (!file || fwrite(records, sizeof(*records), count, file) != count || fclose(file))
		err(1, "%s", argv[3]);
	free(records);
	printf("[%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64
	       "]\n",
	       counters.records, counters.lost, counters.holes, counters.reordered,
	       counters.non_monotonic, counters.blocked_moves, counters.implausible);
	return 0;
}
