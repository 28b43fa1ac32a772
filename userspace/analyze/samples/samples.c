// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/samples/samples.h"
#include "base/message.h"
#include "base/parallel.h"
#include "input/reader.h"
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
		if (is_named(&source->input->manifest.events, kind, name.text))
			return true;
	return !list;
}

static struct sample_kind kind_of_event(const struct manifest *manifest, const struct event *event)
{
	return (struct sample_kind){ .name = event->name,
				     .hz = duration_hz(event, &manifest->clock),
				     .order = event->id,
				     .is_value = event->kind == EVENT_VALUE };
}

static struct sample_kind kind_of_file(const struct sample_source *source)
{
	const struct manifest *manifest = &source->input->manifest;
	const struct event *event = event_by_name(&manifest->events, source->overhead);
	bool is_latency = strstr(source->overhead, "LATENCY");

	if (event)
		return kind_of_event(manifest, event);
	return (struct sample_kind){ .name = source->overhead,
				     .hz = is_latency ? 1e9 : manifest->clock.hz,
				     .order = FT_EVENT_IDS,
				     .is_value = is_latency };
}

static struct sample_kind kind_of_state(const struct input *input, unsigned int state)
{
	const char *name = input->alog.states[state].name;
	const struct event *event = event_by_name(&input->manifest.events, name);

	return (struct sample_kind){ .name = name,
				     .hz = 1e9,
				     .order = event ? event->id : FT_EVENT_IDS };
}

int sample_source_read(const struct sample_source *source, const struct stream_visitor *visitor,
		       void *context)
{
	if (source->read_ahead)
		return stream_scan_ahead(source->input, source->stream, visitor, context);
	return stream_scan(source->input, source->stream, VIEW_CLEAN, visitor, context);
}

struct name_text sample_source_name(const struct sample_source *source)
{
	struct name_text name;
	size_t used;

	snprintf(name.text, sizeof(name.text), "%s", source->input->path);
	if (source->input->kind != INPUT_CAPTURE)
		return name;
	input_stem(source->input, &name);
	used = strlen(name.text);
	snprintf(name.text + used, sizeof(name.text) - used, "/%s.clean", source->stream->name);
	return name;
}

size_t sample_kind_count(const struct sample_source *source)
{
	if (source->input->kind == INPUT_ALOG)
		return source->input->alog.state_count;
	return source->stream ? FT_EVENT_IDS : 1;
}

struct sample_kind sample_kind(const struct sample_source *source, unsigned int event)
{
	const struct manifest *manifest = &source->input->manifest;
	struct sample_kind kind = { 0 };

	if (source->overhead)
		kind = kind_of_file(source);
	else if (!source->stream)
		kind = kind_of_state(source->input, event);
	else if (manifest->events.events[event].kind != EVENT_UNUSED)
		kind = kind_of_event(manifest, &manifest->events.events[event]);
	kind.wanted = kind.name && is_wanted(source, &kind);
	return kind;
}

/* The longest name in the table wins, so that RELEASE_LATENCY is never taken for RELEASE. */
static char *overhead_of_file(const struct input *input)
{
	struct name_text stem;
	char *name, *cut;

	input_stem(input, &stem);
	name = (char *)name_value(stem.text, "overhead");
	if (!name || !*name)
		return strdup(basename(stem.text));
	while (!event_by_name(&input->manifest.events, name) && (cut = strrchr(name, '_')))
		*cut = '\0';
	while ((cut = strchr(name, '-')))
		*cut = '_';
	return strdup(name);
}

static int add_sample_file(struct sample_source *source)
{
	const struct input *input = source->input;

	source->overhead = overhead_of_file(input);
	if (!source->overhead)
		return fail_errno(ENOMEM, "%s", input->path);
	if (!event_by_name(&input->manifest.events, source->overhead))
		note("%s: no event of the table is named in it (overhead=NAME), so it is read as %s",
		     input->path, kind_of_file(source).is_value ? "nanoseconds" : "cycles");
	return 0;
}

static int add_sources(struct sample_sources *all, struct input *input,
		       const struct sample_options *options)
{
	struct sample_source source = { .input = input, .options = options };

	if (input->kind == INPUT_SAMPLES || input->kind == INPUT_ALOG) {
		all->sources[all->count++] = source;
		return input->kind == INPUT_ALOG ? 0 :
						   add_sample_file(&all->sources[all->count - 1]);
	}
	for (size_t i = 0; i < input->manifest.stream_count; i++) {
		source.stream = &input->manifest.streams[i];
		if (source.stream->kind != STREAM_SCHED)
			all->sources[all->count++] = source;
	}
	return 0;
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

		while (i < all->count && !knows_name(&all->sources[i], name.text))
			i++;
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

static void share_cores(struct sample_sources *all)
{
	uint64_t total = 0, cores = parallel_cores();

	for (size_t i = 0; i < all->count; i++)
		total += records_of(&all->sources[i]);
	for (struct sample_source *source = all->sources; source < all->sources + all->count;
	     source++)
		source->read_ahead = records_of(source) >= RELAY_WORTH_RECORDS &&
				     records_of(source) * cores > total + total / 2;
}

int sample_sources_open(struct sample_sources *all, struct input *inputs, size_t count,
			const struct sample_options *options)
{
	size_t room = 1;
	int err = 0;

	for (size_t i = 0; i < count; i++)
		room += inputs[i].manifest.stream_count + 1;
	*all = (struct sample_sources){ .sources = calloc(room, sizeof(*all->sources)) };
	if (!all->sources)
		return fail_errno(ENOMEM, "inputs");
	for (size_t i = 0; i < count && !err; i++)
		err = add_sources(all, &inputs[i], options);
	share_cores(all);
	if (!err)
		err = check_names(all, options->events);
	if (err)
		sample_sources_close(all);
	return err;
}

void sample_sources_close(struct sample_sources *all)
{
	for (size_t i = 0; i < all->count; i++)
		free(all->sources[i].overhead);
	free(all->sources);
	*all = (struct sample_sources){ 0 };
}

static void note_unknown_rate(const struct sample_sources *all)
{
	for (size_t i = 0; i < all->count; i++) {
		const struct sample_source *source = &all->sources[i];

		if (source->stream ? source->input->manifest.clock.hz > 0 :
				     !source->overhead || sample_kind(source, 0).hz > 0)
			continue;
		note("%s: the clock's rate is unknown, so %stimes stay in cycles; give it with --clock-rate",
		     source->input->path, source->stream ? "rule 3 is skipped and " : "");
		return;
	}
}

static void warn_of_input(const struct sample_source *last, uint64_t lost, uint64_t implausible)
{
	const struct input *input = last->input;

	if (!input->manifest.complete)
		note("%s: the recording did not finish, so its end may be missing", input->path);
	if (!input_counts_rules(input, last->stream))
		note("%s: a clean file without its manifest does not tell what was lost or rejected",
		     input->path);
	if (manifest_unseen_events(&input->manifest))
		note("%s: the kernel hid %" PRIu64
		     " switches or probes from eBPF, so the worst case may be missing",
		     input->path, manifest_unseen_events(&input->manifest));
	if (lost)
		note("%s: %" PRIu64 " %s lost while recording, so the worst case may be missing",
		     input->path, lost, lost == 1 ? "record was" : "records were");
	if (implausible)
		note("%s: cleaning rejected %" PRIu64
		     " RELEASE_LATENCY as implausible, so its worst case may be missing",
		     input->path, implausible);
}

void sample_sources_warn(const struct sample_sources *all)
{
	uint64_t lost = 0, implausible = 0;

	note_unknown_rate(all);
	for (size_t i = 0; i < all->count; i++) {
		const struct sample_source *source = &all->sources[i];

		if (!source->stream)
			continue;
		lost += stream_loss(source->stream);
		if (sample_kind(source, FT_RELEASE_LATENCY).wanted)
			implausible += source->stream->counters.implausible;
		if (i + 1 < all->count && source[1].input == source->input)
			continue;
		warn_of_input(source, lost, implausible);
		lost = implausible = 0;
	}
}
