// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "input/one_schedule.h"
#include "input/reader.h"

static long last_number(const char *path)
{
	long number = -1;

	for (const char *at = path; *at; at++)
		if (isdigit((unsigned char)*at) && (at == path || !isdigit((unsigned char)at[-1])))
			number = strtol(at, NULL, 10);
	return number;
}

/* Returns 1 if @input is not the file of a further CPU, going by its first record. */
static int stands_apart(const struct input *input, enum schedule_names names, bool *seen)
{
	struct st_record first = { 0 };
	struct record_file file;
	int result;

	if (!input->format->is_one_stream)
		return 1;
	if (input->size < sizeof(first))
		return names == NAMED_BY_CPU && input->size;
	if (input->format->stream_kind != STREAM_SCHED)
		return 1;
	result = stream_open_raw(&file, input, input->manifest.streams);
	if (result)
		return result;
	result = record_file_read_bytes(&file, 0, &first, sizeof(first));
	close(file.fd);
	if (result)
		return result;
	if (seen[first.cpu])
		return 1;
	seen[first.cpu] = true;
	return names == NAMED_BY_CPU && last_number(input->path) != first.cpu;
}

int runs_join_one_schedule(struct runs *runs, enum schedule_names names)
{
	bool seen[FT_MAX_CPUS] = { 0 };
	int result = runs->count < 2;

	for (size_t i = 0; i < runs->input_count && !result; i++)
		result = stands_apart(&runs->inputs[i], names, seen);
	for (size_t i = 1; i < runs->count && !result; i++)
		array_for_each(input, &runs->items[i].inputs)
			result = result ?: run_add_input(runs->items, *input);
	while (!result && runs->count > 1) {
		struct run *emptied = &runs->items[--runs->count];

		free(emptied->name);
		free(emptied->inputs.items);
		free(emptied->streams.items);
	}
	return result < 0 ? result : 0;
}
