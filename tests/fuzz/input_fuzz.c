// SPDX-License-Identifier: GPL-2.0-only
/* Whatever the opener accepts must read to its end, and print as nothing but text. */
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "input/reader.h"
#include "render/dump_rows.h"
#include "support/memory_file.h"

static void check_trace(struct input *input, enum table_format format)
{
	struct stream_info *stream = input->manifest.streams;
	const struct runs runs = { .inputs = input, .input_count = 1 };
	size_t size, lines = 0, record_size = stream_record_size(stream->kind);
	char *text;
	FILE *out = open_memstream(&text, &size);
	int err = dump_inputs(out, &runs, format, VIEW_CLEAN);

	fclose(out);
	assert(!err);
	for (size_t i = 0; i < size; i++) {
		assert((unsigned char)text[i] >= ' ' || text[i] == '\n');
		lines += text[i] == '\n';
	}
	assert(stream->counters.records ==
	       (input->size - parts_stray_bytes(&stream->parts, record_size)) / record_size);
	assert(lines == 1 + stream->counters.records);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "x.float32", "x.alog", "st-0.bin", "cpu0.raw" };
	static struct input input;
	struct memory_file file = memory_file_of(data, size);
	struct input_options options = { .clock_hz = 1e9 };

	assert(detect_data(names[size % ARRAY_SIZE(names)], data, size).looks_like);
	if (size % 5 == 4)
		options.forced.format = input_formats[size % 2];
	if (!input_open(&input, file.path, &options)) {
		assert(input.size == size);
		if (input.format->is_one_stream)
			check_trace(&input, size % 32 < 16 ? TABLE_ALIGNED : TABLE_CSV);
		input_close(&input);
	}
	close(file.fd);
	return 0;
}
