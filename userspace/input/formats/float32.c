// SPDX-License-Identifier: GPL-2.0-only
/* The sample files of feather-trace-tools: one overhead's durations, as native 32-bit floats. */
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/message.h"
#include "base/progress.h"
#include "input/names.h"

#define CHUNK 1024
#define FLOATS (16 * CHUNK)
/* Fewer bytes than this can be text or numbers by chance. */
#define TELLING_SIZE 32

/* Durations in cycles or ns: zero, or from a thousandth to 2^48. */
static bool are_samples(const struct look *look, bool foreign)
{
	for (size_t at = 0; at + sizeof(float) <= look->size; at += sizeof(float)) {
		uint32_t bits;
		float value;

		memcpy(&bits, look->data + at, sizeof(bits));
		bits = foreign ? bswap_32(bits) : bits;
		memcpy(&value, &bits, sizeof(value));
		if (bits && !(value >= 1e-3F && value <= 0x1p48F))
			return false;
	}
	return !is_all_zeros(look->data, look->size);
}

static struct fit recognise(const struct look *look)
{
	bool native = are_samples(look, false), foreign = !native && are_samples(look, true);
	struct fit fit = { look->is_named ? FIT_NAME : 0, foreign != FT_BIG_ENDIAN };

	if (look->is_named && native && (look->size < TELLING_SIZE || !look->is_text))
		fit.strength = FIT_NAMED_VALUES;
	else if (look->size >= TELLING_SIZE && (native || foreign))
		fit.strength = FIT_VALUES;
	return fit;
}

/* The overhead in the file's name, with _ for -. Further keys may follow it. */
static char *overhead_of_file(const struct input *input)
{
	struct name_text stem;
	char *name;

	input_stem(input, &stem);
	name = (char *)name_value(stem.text, "overhead");
	if (!name || !*name)
		return strdup(basename(stem.text));
	name[strcspn(name, "_")] = '\0';
	for (char *dash; (dash = strchr(name, '-'));)
		*dash = '_';
	return strdup(name);
}

/* The longest name in the table wins, so that RELEASE_LATENCY is never taken for RELEASE. */
static const struct event *event_of_file(const struct input *input)
{
	const struct event *event;
	struct name_text stem;
	char *name, *cut;

	input_stem(input, &stem);
	name = (char *)name_value(stem.text, "overhead");
	if (!name)
		return event_by_name(&input->manifest.events, input->state);
	while (!(event = event_by_name(&input->manifest.events, name)) &&
	       (cut = strrchr(name, '_')))
		*cut = '\0';
	return event;
}

static size_t count_kinds(const struct input *input)
{
	return 1;
}

static struct sample_kind kind_of_file(const struct input *input, unsigned int index)
{
	const char *overhead = input->state;
	const struct event *event = event_of_file(input);
	bool is_latency = strstr(overhead, "LATENCY");

	if (event)
		return sample_kind_of_event(&input->manifest, event);
	return (struct sample_kind){ .name = overhead,
				     .hz = is_latency ? 1e9 : input->manifest.clock.hz,
				     .order = FT_EVENT_IDS,
				     .is_value = is_latency };
}

static int open_file(struct input *input, bool big_endian)
{
	if (big_endian != FT_BIG_ENDIAN)
		return fail(
			EINVAL,
			"%s: not a trace that preen reads: it looks like float32 samples from a machine of the other byte order (use the trace that they came from)",
			input->path);
	input_count_records(input->path, input->size, sizeof(float));
	input->state = overhead_of_file(input);
	return input->state ? 0 : fail_errno(ENOMEM, "%s", input->path);
}

static void close_file(struct input *input)
{
	free(input->state);
}

static json_t *facts(const struct input *input, bool for_people)
{
	return json_pack("{sI}", "samples", (json_int_t)(input->size / sizeof(float)));
}

static uint64_t duration_of(float number)
{
	uint32_t bits;

	if (number < 0x1p31F && (float)(int32_t)number == number)
		return (uint32_t)(int32_t)number;
	memcpy(&bits, &number, sizeof(bits));
	return DURATION_IS_FLOAT | bits;
}

static int take_floats(const struct sample_source *source, const float *numbers, size_t count,
		       uint64_t index, const struct sample_visitor *visitor, void *context)
{
	struct sample samples[CHUNK];

	for (size_t i = 0; i < count; i++, index++) {
		if (!isfinite(numbers[i]) || numbers[i] < 0)
			return fail(EINVAL, "%s: sample %" PRIu64 " is %g, which is no duration",
				    source->input->path, index + 1, numbers[i]);
		samples[i] = (struct sample){ .duration = duration_of(numbers[i]),
					      .first = index,
					      .last = index };
	}
	return visitor->visit(context, samples, count);
}

static int scan_sample_file(const struct sample_source *source,
			    const struct sample_visitor *visitor, void *context)
{
	float numbers[FLOATS];
	ssize_t size = sizeof(numbers);
	struct sample_kind kind = kind_of_file(source->input, 0);
	int err = 0;

	if (kind.order == FT_EVENT_IDS)
		note("%s: no event of the table is named in it (overhead=NAME), so it is read as %s",
		     source->input->path, kind.is_value ? "nanoseconds" : "cycles");
	for (uint64_t index = 0; size == sizeof(numbers) && !err; index += FLOATS) {
		size_t count;

		size = read_fully(source->input->fd, numbers, sizeof(numbers),
				  (off_t)(index * sizeof(float)));
		if (size < 0)
			return fail_errno((int)-size, "%s", source->input->path);
		count = size / sizeof(float);
		for (size_t i = 0; i < count && !err; i += CHUNK)
			err = take_floats(source, numbers + i, MIN(count - i, CHUNK), index + i,
					  visitor, context);
		progress_advance(size);
	}
	return err;
}

const struct input_format float32_format = {
	.name = "float32",
	.description = "a file of float32 samples",
	.file_names = "*.@(float32|sf32)",
	.record_size = sizeof(float),
	.recognise = recognise,
	.open = open_file,
	.close = close_file,
	.facts = facts,
	.kind_count = count_kinds,
	.kind = kind_of_file,
	.scan_samples = scan_sample_file,
	.is_timeless = true,
};
