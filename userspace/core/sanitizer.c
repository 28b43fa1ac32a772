// SPDX-License-Identifier: GPL-2.0-only
/* Records are reordered first, so that their indexes are final when their times are judged. */
#include <stdlib.h>
#include <sys/param.h>

#include "core/byte_order.h"
#include "core/sanitizer_order.h"
#include "core/sanitizer_skip.h"

#define CONVERT_RECORDS 256

struct sanitizer {
	struct reorder reorder; /* first, so that its callback finds the rest */
	struct skipper skipper;
	struct time_judge judge;
	struct sanitizer_output output;
};

struct sanitizer_settings sanitizer_settings_for(const struct trace_clock *clock, bool big_endian)
{
	return (struct sanitizer_settings){
		.cycles_per_ns = clock->hz / 1e9,
		.ties_in_order = clock_allows_ties(clock),
		.foreign = big_endian != FT_BIG_ENDIAN,
	};
}

static int emit(const struct time_judge *judge, const struct ft_record *records, size_t count)
{
	struct ft_record foreign[CONVERT_RECORDS];
	int err = 0;

	if (!judge->settings.foreign)
		return judge->output->emit(judge->context, records, count);
	for (size_t done = 0; done < count && !err; done += CONVERT_RECORDS) {
		size_t part = MIN(count - done, CONVERT_RECORDS);

		ft_records_to_foreign(foreign, records + done, part);
		err = judge->output->emit(judge->context, foreign, part);
	}
	return err;
}

static int emit_and_judge(struct reorder *reorder, const struct ft_record *records, size_t count,
			  bool after_hole)
{
	struct sanitizer *sanitizer = (struct sanitizer *)reorder;
	int err = emit(&sanitizer->judge, records, count);

	return err ? err : skipper_feed(&sanitizer->skipper, records, count, after_hole);
}

struct sanitizer *sanitizer_new(const struct sanitizer_settings *settings,
				const struct sanitizer_output *output, void *context)
{
	const struct run_finder *runs = settings->scalar_only ? &portable_runs : vector_runs();
	struct sanitizer *sanitizer = calloc(1, sizeof(*sanitizer));

	if (!sanitizer)
		return NULL;
	sanitizer->output = *output;
	sanitizer->reorder.settings = &sanitizer->judge.settings;
	sanitizer->reorder.runs = runs;
	sanitizer->reorder.deliver = emit_and_judge;
	sanitizer->judge.settings = *settings;
	sanitizer->judge.output = &sanitizer->output;
	sanitizer->judge.context = context;
	time_judge_init(&sanitizer->judge);
	sanitizer->skipper.judge = &sanitizer->judge;
	sanitizer->skipper.runs = runs;
	skipper_init(&sanitizer->skipper);
	return sanitizer;
}

void sanitizer_free(struct sanitizer *sanitizer)
{
	free(sanitizer);
}

static int feed_foreign(struct sanitizer *sanitizer, const struct ft_record *records, size_t count)
{
	struct ft_record native[CONVERT_RECORDS];
	int err = 0;

	for (size_t done = 0; done < count && !err; done += CONVERT_RECORDS) {
		size_t part = MIN(count - done, CONVERT_RECORDS);

		ft_records_from_foreign(native, records + done, part);
		err = reorder_feed(&sanitizer->reorder, native, part);
	}
	return err;
}

int sanitizer_feed(struct sanitizer *sanitizer, const struct ft_record *records, size_t count)
{
	struct backlog backlog;
	int err;

	skipper_begin(&sanitizer->skipper, &backlog);
	err = sanitizer->judge.settings.foreign ? feed_foreign(sanitizer, records, count) :
						  reorder_feed(&sanitizer->reorder, records, count);
	skipper_end(&sanitizer->skipper);
	return err;
}

int sanitizer_finish(struct sanitizer *sanitizer)
{
	struct backlog backlog;
	int err;

	skipper_begin(&sanitizer->skipper, &backlog);
	err = reorder_finish(&sanitizer->reorder);
	skipper_end(&sanitizer->skipper);
	return err ? err : time_judge_finish(&sanitizer->judge);
}

uint64_t sanitizer_settled(const struct sanitizer *sanitizer)
{
	return time_judge_settled(&sanitizer->judge);
}

bool sanitizer_is_open(const struct sanitizer *sanitizer, uint64_t index,
		       const struct ft_record *record)
{
	return time_judge_is_open(&sanitizer->judge, index, record);
}

struct sanitizer_counters sanitizer_counters(const struct sanitizer *sanitizer)
{
	return (struct sanitizer_counters){
		.records = sanitizer->reorder.records,
		.lost = reorder_lost(&sanitizer->reorder),
		.holes = sanitizer->reorder.holes,
		.reordered = sanitizer->reorder.reordered,
		.non_monotonic = sanitizer->judge.non_monotonic,
		.blocked_moves = sanitizer->reorder.blocked_moves,
		.implausible = sanitizer->judge.implausible,
		.unstamped = sanitizer->judge.unstamped,
	};
}

struct sanitizer *sanitizer_snapshot(const struct sanitizer *sanitizer)
{
	struct sanitizer *snapshot = malloc(sizeof(*snapshot));

	if (snapshot)
		*snapshot = *sanitizer;
	return snapshot;
}

bool sanitizer_join(struct sanitizer *sanitizer, const struct sanitizer *from,
		    const struct sanitizer *to)
{
	if (!reorder_agrees(&sanitizer->reorder, &from->reorder) ||
	    !time_judge_agrees(&sanitizer->judge, &from->judge))
		return false;
	reorder_join(&sanitizer->reorder, &from->reorder, &to->reorder);
	time_judge_join(&sanitizer->judge, &from->judge, &to->judge);
	skipper_init(&sanitizer->skipper);
	return true;
}
