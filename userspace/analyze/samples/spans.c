// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/samples/spans.h"
#include "base/message.h"
#include "base/progress.h"

struct span_pass {
	struct span_kind *kinds;
	uint32_t first_kind; /* of the source */
	bool timeless;
	bool only_ipis;
	span_sink *sink;
	void *context;
};

static int add_kinds(struct spans *spans, const struct sample_source *source)
{
	const struct event *events = source->input->manifest.events.events;

	for (size_t event = 0; event < sample_kind_count(source); event++) {
		struct span_kind kind = { .sample = sample_kind(source, event), .source = source };

		kind.is_ipi = source->stream && events[event].kind == EVENT_CPU_PAIR &&
			      events[event].stream == STREAM_MSG;
		if (array_add(&spans->kinds, kind))
			return -ENOMEM;
	}
	return 0;
}

int spans_open(struct spans *spans, struct input *inputs, size_t count,
	       const struct sample_options *options)
{
	int err;

	*spans = (struct spans){ 0 };
	err = sample_sources_open(&spans->sources, inputs, count, options);
	for (size_t i = 0; i < spans->sources.count && !err; i++)
		err = add_kinds(spans, &spans->sources.sources[i]);
	return err;
}

void spans_close(struct spans *spans)
{
	sample_sources_close(&spans->sources);
	free(spans->kinds.items);
}

static int take_samples(void *context, const struct sample *samples, size_t count)
{
	const struct span_pass *pass = context;
	int err = 0;

	for (const struct sample *sample = samples; sample < samples + count && !err; sample++) {
		struct span span = { .time = pass->timeless ? NO_TIME : (int64_t)sample->time,
				     .duration = sample->duration,
				     .record = sample->first,
				     .pid = sample->pid,
				     .kind = pass->first_kind + sample->event,
				     .cpu = sample->cpu };
		struct span_kind *kind = &pass->kinds[span.kind];

		kind->verdicts[sample->verdict]++;
		if (sample->verdict == VERDICT_KEPT && pass->sink && kind->sample.wanted &&
		    (kind->is_ipi || !pass->only_ipis))
			err = pass->sink(pass->context, &span, kind);
	}
	return err;
}

static bool may_hold_ipis(const struct spans *spans, const struct span_kind *kinds)
{
	const struct sample_source *source = kinds->source;

	if (!source->stream)
		return false;
	/* Old kernels wrote all events to one file. */
	if (!spans->scanned)
		return source->stream->kind == STREAM_MSG || source->stream->cpu < 0 ||
		       source->input->kind != INPUT_CAPTURE;
	for (size_t event = 0; event < sample_kind_count(source); event++)
		if (kinds[event].is_ipi && kinds[event].verdicts[VERDICT_KEPT])
			return true;
	return false;
}

static int scan_sources(struct spans *spans, struct span_pass pass)
{
	const struct sample_visitor visitor = { .visit = take_samples, .placed = pass.sink };
	int err = 0;

	pass.kinds = spans->kinds.items;
	while (pass.first_kind < spans->kinds.count && !err) {
		const struct sample_source *source = pass.kinds[pass.first_kind].source;
		bool wanted = !pass.only_ipis || may_hold_ipis(spans, &pass.kinds[pass.first_kind]);

		pass.timeless = source->input->kind == INPUT_SAMPLES;
		if (wanted && pass.only_ipis)
			progress_extend(source->stream->counters.records *
					sizeof(struct ft_record));
		if (wanted)
			err = samples_scan(source, &visitor, &pass);
		pass.first_kind += sample_kind_count(source);
	}
	return err;
}

/* Where the default leaves out most of a trace, the result would be puzzling. */
static void note_left_out(const struct spans *spans)
{
	uint64_t kept = 0, not_rt = 0;

	array_for_each(kind, &spans->kinds) {
		kept += kind->sample.wanted ? kind->verdicts[VERDICT_KEPT] : 0;
		not_rt += kind->sample.wanted ? kind->verdicts[VERDICT_NOT_RT] : 0;
	}
	if (not_rt > kept)
		note("left out %" PRIu64
		     " samples that involve no real-time task; --tasks all keeps them",
		     not_rt);
}

int spans_scan(struct spans *spans, span_sink *sink, void *context)
{
	int err = scan_sources(spans, (struct span_pass){ .sink = sink, .context = context });

	spans->scanned = true;
	if (!err && sink)
		note_left_out(spans);
	return err;
}

int spans_scan_ipis(struct spans *spans, span_sink *sink, void *context)
{
	return scan_sources(
		spans, (struct span_pass){ .only_ipis = true, .sink = sink, .context = context });
}
