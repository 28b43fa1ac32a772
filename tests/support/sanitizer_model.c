// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "core/byte_order.h"
#include "support/sanitizer_model.h"

static uint64_t model_lost(const struct ft_record *records, size_t count)
{
	int64_t at = 0, lowest = 0, highest = 0;

	for (size_t i = 1; i < count; i++) {
		at += (int32_t)(records[i].seq - records[i - 1].seq);
		lowest = MIN(lowest, at);
		highest = MAX(highest, at);
	}
	return count ? MAX(highest - lowest + 1 - (int64_t)count, 0) : 0;
}

static void model_rule_1(struct ft_record *records, size_t count, bool ties,
			 struct sanitizer_counters *counters)
{
	struct ft_record *before[FT_MAX_CPUS] = { 0 }, *middle[FT_MAX_CPUS] = { 0 };

	for (struct ft_record *next = records; next < records + count; next++) {
		uint64_t p, x, n = ft_time(next);
		int cpu = next->cpu;

		if (next->event >= 200 || next->event == 190)
			continue;
		p = before[cpu] ? ft_time(before[cpu]) : n;
		x = before[cpu] ? ft_time(middle[cpu]) : n;
		if (p < n && !(ties ? p <= x && x <= n : p < x && x < n)) {
			counters->unstamped += middle[cpu]->event == 10 && x == 0;
			counters->non_monotonic++;
			middle[cpu]->event = 255;
		} else {
			before[cpu] = middle[cpu];
		}
		middle[cpu] = next;
	}
}

static size_t model_candidate(const struct ft_record *here, size_t count, uint32_t expected)
{
	uint32_t best = UINT32_MAX;
	size_t candidate = 0, out_of_range = 0;

	for (size_t i = 0; i < MIN(count, 1024) && best; i++) {
		uint32_t distance = here[i].seq - expected;

		if (distance >= 1024 && ++out_of_range == 6)
			return 0;
		if (distance < 1024 && distance <= best) {
			best = distance;
			candidate = i;
		}
	}
	return candidate;
}

static bool model_blocked(const struct ft_record *here, const struct ft_record *moving)
{
	for (; here < moving; here++)
		if (here->event != 190 && moving->event != 190 &&
		    (here->cpu == moving->cpu || (ft_pid(here) && ft_pid(here) == ft_pid(moving))))
			return true;
	return false;
}

static void model_rule_2(struct ft_record *records, size_t count,
			 struct sanitizer_counters *counters)
{
	for (size_t i = 1; i < count; i++) {
		uint32_t expected = records[i - 1].seq + 1;
		size_t candidate = model_candidate(&records[i], count - i, expected);
		struct ft_record moving = records[i + candidate];

		if (candidate && model_blocked(&records[i], &records[i + candidate])) {
			counters->blocked_moves++;
		} else if (candidate) {
			memmove(&records[i + 1], &records[i], candidate * sizeof(moving));
			records[i] = moving;
			counters->reordered++;
		}
		counters->holes += records[i].seq != expected;
	}
}

/* Looks in the direction of @step, without crossing a hole. */
static const struct ft_record *model_bound(const struct ft_record *records, size_t count,
					   size_t from, int step)
{
	for (size_t i = from + step; i < count && records[i].seq == records[i - step].seq + step;
	     i += step)
		if (records[i].cpu == records[from].cpu &&
		    (records[i].event == 100 || (step > 0 && records[i].event == 106)))
			return &records[i];
	return NULL;
}

static uint64_t model_rule_3(struct ft_record *records, size_t count, double cycles_per_ns)
{
	uint64_t marked = 0;

	for (size_t i = 0; i < count; i++) {
		const struct ft_record *lower, *upper;

		if (records[i].event != 208)
			continue;
		lower = model_bound(records, count, i, -1);
		upper = model_bound(records, count, i, 1);
		if (lower && upper && ft_time(upper) > ft_time(lower) &&
		    (double)(ft_time(upper) - ft_time(lower)) / cycles_per_ns <
			    (double)ft_time(&records[i])) {
			records[i].event = 255;
			marked++;
		}
	}
	return marked;
}

struct sanitizer_counters model_clean(const struct sanitizer_settings *settings,
				      struct ft_record *records, size_t count)
{
	struct sanitizer_counters counters = { .records = count,
					       .lost = model_lost(records, count) };

	model_rule_2(records, count, &counters);
	model_rule_1(records, count, settings->ties_in_order, &counters);
	if (settings->cycles_per_ns > 0)
		counters.implausible = model_rule_3(records, count, settings->cycles_per_ns);
	return counters;
}

struct checked_output {
	struct ft_record *records;
	bool *closed;
	size_t emitted;
	uint64_t settled;
};

static int checked_emit(void *context, const struct ft_record *records, size_t count)
{
	struct checked_output *output = context;

	memcpy(output->records + output->emitted, records, count * sizeof(*records));
	output->emitted += count;
	return 0;
}

static int checked_mark(void *context, uint64_t index)
{
	struct checked_output *output = context;

	assert(index >= output->settled && index < output->emitted && !output->closed[index]);
	output->records[index].event = 255;
	return 0;
}

static int checked_reread(void *context, uint64_t index, struct ft_record *records, size_t count)
{
	struct checked_output *output = context;

	assert(index >= output->settled && index + count <= output->emitted);
	memcpy(records, output->records + index, count * sizeof(*records));
	return 0;
}

static void note_promises(struct checked_output *output, const struct sanitizer *sanitizer,
			  size_t from, bool foreign)
{
	uint64_t settled = sanitizer_settled(sanitizer);

	assert(settled >= output->settled && settled <= output->emitted);
	output->settled = settled;
	for (size_t i = from; i < output->emitted; i++) {
		struct ft_record record = output->records[i];

		if (foreign)
			ft_records_from_foreign(&record, &record, 1);
		output->closed[i] = !sanitizer_is_open(sanitizer, i, &record);
	}
}

struct sanitizer_counters checked_clean(const struct sanitizer_settings *settings,
					struct ft_record *records, size_t count, size_t chunk)
{
	static const struct sanitizer_output callbacks = { .emit = checked_emit,
							   .mark = checked_mark,
							   .reread = checked_reread };
	struct checked_output output = { .records = calloc(count + 1, sizeof(*records)),
					 .closed = calloc(count + 1, sizeof(bool)) };
	struct sanitizer *sanitizer = sanitizer_new(settings, &callbacks, &output);
	struct sanitizer_counters counters;
	size_t noted = 0;
	int err = 0;

	assert(sanitizer && output.records && output.closed);
	for (size_t fed = 0; fed < count && !err;) {
		size_t part = MIN(chunk, count - fed);

		err = sanitizer_feed(sanitizer, records + fed, part);
		fed += part;
		assert(fed - output.emitted < SANITIZER_WINDOW);
		if (count < 100 || output.emitted - noted > 10) {
			note_promises(&output, sanitizer, noted, settings->foreign);
			noted = output.emitted;
		}
	}
	err = err ? err : sanitizer_finish(sanitizer);
	assert(!err && output.emitted == count && sanitizer_settled(sanitizer) == count);
	memcpy(records, output.records, count * sizeof(*records));
	counters = sanitizer_counters(sanitizer);
	sanitizer_free(sanitizer);
	free(output.closed);
	free(output.records);
	return counters;
}
