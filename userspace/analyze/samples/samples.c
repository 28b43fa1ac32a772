// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/samples/samples.h"
#include "analyze/schedule/roster.h"
#include "analyze/schedule/scan.h"
#include "base/message.h"
#include "core/job_overheads.h"
#include "capture/loss.h"
#include "input/unknown_ids.h"
#include "clean/relay.h"

/* Steps through "A,B"; false at the end. */
static bool next_name(const char **list, struct name_text *name)
{
	int length;

	*list += strspn(*list, ", ");
	length = (int)strcspn(*list, ",");
	snprintf(name->text, sizeof(name->text), "%.*s", length, *list);
	*list += length;
	while (length && length < PATH_MAX && name->text[length - 1] == ' ')
		name->text[--length] = '\0';
	return length;
}

/* A fork's own event of that name comes first. No set holds these, and not even "all". */
static enum job_overhead job_overhead_named(const struct input *input, const char *name)
{
	struct event_set set;

	return event_set_add(&set, &input->manifest.events, name) ? job_overhead_by_name(name) :
								    JOB_OVERHEADS;
}

static bool names_jobs(const struct input *input, const char *list)
{
	struct name_text name;

	while (list && next_name(&list, &name))
		if (job_overhead_named(input, name.text) != JOB_OVERHEADS)
			return true;
	return false;
}

static bool is_named(const struct event_table *events, const struct sample_kind *kind,
		     const char *name)
{
	struct event_set set = { 0 };

	event_set_add(&set, events, name);
	return !strcasecmp(name, kind->name) || !strcasecmp(name, "all") ||
	       (kind->order < FT_EVENT_IDS && set.has[kind->order]);
}

static bool is_wanted(const struct sample_source *source, const struct sample_kind *kind)
{
	const char *list = source->options->events;
	struct name_text name;

	while (list && next_name(&list, &name))
		if (source->of_jobs ? job_overhead_named(source->input, name.text) ==
					      job_overhead_by_name(kind->name) :
				      is_named(&source->input->manifest.events, kind, name.text))
			return true;
	return !list;
}

struct name_text sample_source_name(const struct sample_source *source)
{
	struct name_text name;
	size_t used;

	snprintf(name.text, sizeof(name.text), "%s", source->input->path);
	if (source->of_jobs)
		snprintf(name.text, sizeof(name.text), "%s", source->input->run->name);
	if (!source->input->is_directory || source->of_jobs)
		return name;
	input_stem(source->input, &name);
	used = strlen(name.text);
	snprintf(name.text + used, sizeof(name.text) - used, "/%s.clean", source->stream->name);
	return name;
}

struct sample_kind sample_kind(const struct sample_source *source, unsigned int event)
{
	struct sample_kind kind = source_format(source)->kind(source->input, event);

	kind.wanted = kind.name && is_wanted(source, &kind);
	return kind;
}

static void add_sources(struct sample_sources *all, const struct run *run,
			const struct sample_options *options)
{
	struct input *schedule = run_schedule_input(run);

	if (schedule && names_jobs(schedule, options->events))
		all->items[all->count++] =
			(struct sample_source){ schedule, .options = options, .of_jobs = true };
	array_for_each(stream, &run->streams)
		if (stream->info->kind != STREAM_SCHED)
			all->items[all->count++] =
				(struct sample_source){ stream->input, stream->info,
							.options = options };
	array_for_each(input, &run->inputs)
		if ((*input)->format->scan_samples && !(*input)->format->open_stream)
			all->items[all->count++] =
				(struct sample_source){ *input, .options = options };
}

static bool knows_name(const struct sample_source *source, const char *name)
{
	struct event_set set;

	if (!event_set_add(&set, &source->input->manifest.events, name))
		return true;
	for (size_t i = 0; !source->stream && i < sample_kind_count(source); i++) {
		const char *known = sample_kind(source, i).name;

		if (known && !strcasecmp(known, name))
			return true;
	}
	return false;
}

static int check_names(const struct sample_sources *all, const char *list)
{
	struct name_text name;

	while (list && all->count && next_name(&list, &name)) {
		size_t i = 0;

		while (i < all->count && !knows_name(&all->items[i], name.text))
			i++;
		if (i == all->count && job_overhead_by_name(name.text) != JOB_OVERHEADS)
			return fail(
				EINVAL,
				"%s comes from the schedule, which no input has; record with --sched",
				name.text);
		if (i == all->count)
			return fail(EINVAL,
				    "there is no event or set '%s'; `preen list' names them",
				    name.text);
	}
	return 0;
}

static uint64_t records_of(const struct sample_source *source)
{
	return source->stream ? source->stream->counters.records : 0;
}

static void weigh_sources(struct sample_sources *all)
{
	uint64_t total = 0;

	for (size_t i = 0; i < all->count; i++)
		total += records_of(&all->items[i]);
	array_for_each(source, all)
		if (records_of(source) >= RELAY_WORTH_RECORDS)
			source->weight = (double)records_of(source) / (double)total;
}

int sample_sources_open(struct sample_sources *all, const struct runs *runs,
			const struct sample_options *options)
{
	size_t room = runs->input_count + runs->count + 1;

	array_for_each(run, runs)
		room += run->streams.count;
	*all = (struct sample_sources){ .items = calloc(room, sizeof(*all->items)) };
	if (!all->items)
		return fail_errno(ENOMEM, "inputs");
	array_for_each(run, runs) {
		int err = options->by_task ? roster_read(run) : 0;

		if (err)
			return err;
		add_sources(all, run, options);
	}
	weigh_sources(all);
	return check_names(all, options->events);
}

void sample_sources_close(struct sample_sources *all)
{
	free(all->items);
	*all = (struct sample_sources){ 0 };
}

static void note_unknown_rate(const struct sample_sources *all)
{
	for (size_t i = 0; i < all->count; i++) {
		const struct sample_source *source = &all->items[i];

		if (source->stream ? source->input->manifest.clock.hz > 0 :
				     !sample_kind_count(source) || sample_kind(source, 0).hz > 0)
			continue;
		note("%s: the clock's rate is unknown, so %stimes stay in cycles; give it with --clock-rate",
		     source->input->path, source->stream ? "rule 3 is skipped and " : "");
		return;
	}
}

static void warn_of_input(const struct sample_source *last, const struct loss *loss,
			  uint64_t implausible)
{
	const struct input *input = last->input;

	if (!input->manifest.complete)
		note("%s: the recording did not finish, so its end may be missing", input->path);
	if (last->stream->cleaned && !last->stream->counted)
		note("%s: a clean file without its manifest does not tell what was lost or rejected",
		     input->path);
	loss_note_unseen(&input->manifest, input->path);
	unknown_ids_note(input);
	loss_note(loss, input->path, " while recording, so the worst case may be missing");
	if (implausible)
		note("%s: cleaning rejected %" PRIu64
		     " RELEASE_LATENCY as implausible, so its worst case may be missing",
		     input->path, implausible);
}

void sample_sources_warn(const struct sample_sources *all)
{
	struct loss loss = { 0 };
	uint64_t implausible = 0;

	note_unknown_rate(all);
	for (size_t i = 0; i < all->count; i++) {
		const struct sample_source *source = &all->items[i];

		if (source->of_jobs)
			schedule_note_loss(source->input->run, false);
		if (!source->stream)
			continue;
		loss_add(&loss, &source->input->manifest, source->stream);
		if (sample_kind(source, FT_RELEASE_LATENCY).wanted)
			implausible += stream_latencies_left_out(source->stream);
		if (i + 1 < all->count && source[1].input == source->input)
			continue;
		warn_of_input(source, &loss, implausible);
		loss = (struct loss){ 0 };
		implausible = 0;
	}
}
