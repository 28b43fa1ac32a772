// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/samples/spans.h"
#include "base/message.h"

struct span_pass {
	const struct sample_source *source;
	struct span_kind *kinds;
	uint32_t first_kind; /* of the source */
	bool timeless;
	span_sink *sink;
	void *context;
};

static int add_kinds(struct spans *spans, const struct sample_source *source)
{
	int err = array_add(&spans->first_kinds, spans->kinds.count);

	for (size_t event = 0; event < sample_kind_count(source) && !err; event++)
		err = array_add(&spans->kinds,
				(struct span_kind){ sample_kind(source, event), .source = source });
	return err;
}

int spans_open(struct spans *spans, const struct runs *runs, const struct sample_options *options)
{
	int err;

	*spans = (struct spans){ 0 };
	err = sample_sources_open(&spans->sources, runs, options);
	for (size_t i = 0; i < spans->sources.count && !err; i++)
		err = add_kinds(spans, &spans->sources.items[i]);
	return err;
}

void spans_close(struct spans *spans)
{
	sample_sources_close(&spans->sources);
	free(spans->kinds.items);
	free(spans->first_kinds.items);
}

static int take_samples(void *context, const struct sample *samples, size_t count)
{
	const struct span_pass *pass = context;
	int err = 0;

	for (const struct sample *sample = samples; sample < samples + count && !err; sample++) {
		struct span span = { .time = pass->timeless ? NO_TIME : (int64_t)sample->time,
				     .duration = sample->duration,
				     .record = sample->first,
				     .pid = sample_pid(pass->source, sample),
				     .kind = pass->first_kind + sample->event,
				     .cpu = sample->cpu };
		struct span_kind *kind = &pass->kinds[span.kind];

		kind->verdicts[sample->verdict]++;
		if (sample->verdict == VERDICT_KEPT && pass->sink && kind->sample.wanted)
			err = pass->sink(pass->context, &span, kind);
	}
	return err;
}

int spans_scan_source(struct spans *spans, size_t source, span_sink *sink, void *context)
{
	const struct sample_visitor visitor = { .visit = take_samples, .placed = sink };
	struct span_pass pass = { &spans->sources.items[source],
				  spans->kinds.items,
				  spans->first_kinds.items[source],
				  !source_has_times(&spans->sources.items[source]),
				  sink,
				  context };

	return samples_scan(&spans->sources.items[source], &visitor, &pass);
}

int spans_scan(struct spans *spans, span_sink *sink, void *context)
{
	int err = 0;

	for (size_t source = 0; source < spans->sources.count && !err; source++)
		err = spans_scan_source(spans, source, sink, context);
	return err;
}

void spans_note_left_out(const struct spans *spans)
{
	uint64_t verdicts[VERDICTS] = { 0 };

	array_for_each(kind, &spans->kinds)
		for (int verdict = 0; verdict < VERDICTS && kind->sample.wanted; verdict++)
			verdicts[verdict] += kind->verdicts[verdict];
	if (!verdicts[VERDICT_KEPT] && spans->sources.count)
		note_no_samples(&spans->sources, verdicts);
	else if (verdicts[VERDICT_NOT_RT] > verdicts[VERDICT_KEPT])
		note("left out %" PRIu64
		     " samples that involve no real-time task; --tasks all keeps them",
		     verdicts[VERDICT_NOT_RT]);
}
