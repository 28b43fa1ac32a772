// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "input/ticks.h"
#include "base/common.h"

#define CHUNK 1024

/* Records wait here until those that the clock looks ahead to have come. */
struct tick_pass {
	const struct manifest *manifest;
	const struct tick_visitor *visitor;
	void *context;
	struct clock_reader clock;
	uint64_t first;
	size_t waiting;
	struct ft_record records[CHUNK + CLOCK_LOOKAHEAD];
	int64_t ticks[CHUNK + CLOCK_LOOKAHEAD];
};

static int visit_waiting(struct tick_pass *pass, size_t count)
{
	const struct tick_block block = { pass->first, count, pass->records, pass->ticks };
	int err;

	for (size_t i = 0; i < count; i++)
		pass->ticks[i] =
			clock_reader_next(&pass->clock, &pass->records[i], pass->waiting - i - 1);
	err = pass->visitor->visit(pass->context, &block);
	pass->first += count;
	pass->waiting -= count;
	memmove(pass->records, pass->records + count, pass->waiting * sizeof(*pass->records));
	return err;
}

static int take_records(void *context, const void *block, size_t count)
{
	const struct ft_record *records = block;
	struct tick_pass *pass = context;
	int err = 0;

	while (count && !err) {
		size_t taken = MIN(count, ARRAY_SIZE(pass->records) - pass->waiting);

		memcpy(pass->records + pass->waiting, records, taken * sizeof(*records));
		pass->waiting += taken;
		records += taken;
		count -= taken;
		if (pass->waiting == ARRAY_SIZE(pass->records))
			err = visit_waiting(pass, CHUNK);
	}
	return err;
}

static void rewind_pass(struct tick_pass *pass)
{
	clock_reader_init(&pass->clock, &pass->manifest->clock, &pass->manifest->events);
	pass->first = pass->waiting = 0;
}

static void restart_pass(void *context)
{
	struct tick_pass *pass = context;

	rewind_pass(pass);
	pass->visitor->restart(pass->context);
}

int tick_scan(const struct sample_source *source, const struct tick_visitor *visitor, void *context)
{
	const struct stream_visitor reader = { take_records,
					       visitor->restart ? restart_pass : NULL };
	struct tick_pass pass = { .manifest = &source->input->manifest,
				  .visitor = visitor,
				  .context = context };
	int err;

	rewind_pass(&pass);
	err = sample_source_scan(source, &reader, &pass);
	return err ? err : visit_waiting(&pass, pass.waiting);
}

int64_t sample_place(const struct sample_source *source, const struct sample *sample,
		     const struct tick_block *block)
{
	return clock_place(&source->input->manifest.clock,
			   block->ticks[sample->last - block->first] -
				   ticks_between(sample->time, sample->end));
}
