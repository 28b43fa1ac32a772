// SPDX-License-Identifier: GPL-2.0-only
#include <libgen.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/message.h"
#include "input/locate.h"
#include "input/names.h"
#include "input/one_schedule.h"
#include "input/parts/find.h"
#include "input/run.h"

/* Files belong together if they agree in both of these. */
struct origin {
	struct name_text directory;
	struct name_text
		label; /* "host=H_scheduler=S_trace=T", the NAME of st-NAME-N.bin, or empty */
};

/* Cuts the CPU off the stem of st-NAME-N.bin, and returns NAME; else an empty string. */
static const char *cut_st_trace_name(char *stem)
{
	char *slash = strrchr(stem, '/'), *name = slash ? slash + 1 : stem,
	     *dash = strrchr(name, '-');

	if (strncmp(name, "st-", 3) != 0 || !dash[1] || dash[1 + strspn(dash + 1, "0123456789")])
		return "";
	*dash = '\0';
	return dash == name + 2 ? "" : name + 3;
}

static void find_origin(const struct input *input, struct origin *origin)
{
	struct name_text stem, copy;
	const char *label, *keys;

	input_name(input, &stem);
	label = cut_st_trace_name(stem.text);
	keys = strchr(strrchr(stem.text, '/') ?: stem.text, '=');
	/* The word before the first key differs between overheads and schedules. */
	while (keys && keys > stem.text && !strchr("_/", keys[-1]))
		keys--;
	snprintf(origin->label.text, sizeof(origin->label.text), "%s",
		 *label || !keys ? label : keys);
	snprintf(copy.text, sizeof(copy.text), "%s",
		 input->spooled && !input->is_listed ? "." : input->path);
	if (!realpath(dirname(copy.text), origin->directory.text))
		origin->directory = copy;
}

static char *name_run(const struct input *first)
{
	struct name_text stem;

	input_name(first, &stem);
	cut_st_trace_name(stem.text);
	return strdup(first->format->is_whole_run ? first->path : stem.text);
}

int run_add_input(struct run *run, struct input *input)
{
	input->run = run;
	for (size_t i = 0; i < input->manifest.stream_count; i++)
		if (array_add(&run->streams, (struct stream){ input, &input->manifest.streams[i] }))
			return -ENOMEM;
	return array_add(&run->inputs, input);
}

/* @labels maps each directory to its labels, and those to the index of the first such input. */
static int label_input(json_t *labels, const struct runs *runs, size_t index, size_t *leader)
{
	struct origin origin;
	json_t *directory;

	*leader = index;
	if (runs->inputs[index].format->is_whole_run)
		return 0;
	find_origin(&runs->inputs[index], &origin);
	directory = json_object_get(labels, origin.directory.text);
	if (!directory &&
	    json_object_set_new_nocheck(labels, origin.directory.text, directory = json_object()))
		return fail(ENOMEM, "out of memory");
	if (json_object_get(directory, origin.label.text))
		*leader = json_integer_value(json_object_get(directory, origin.label.text));
	else if (json_object_set_new_nocheck(directory, origin.label.text,
					     json_integer((json_int_t)index)))
		return fail(ENOMEM, "out of memory");
	return 0;
}

static bool is_schedule(const struct input *input)
{
	return input->format->is_one_stream && input->format->stream_kind == STREAM_SCHED;
}

/*
 * The old tools left ft.bin beside st-NAME-N.bin. So if a directory gives one schedule and one set
 * of overheads, they are one run, unless both have keys in their names, which then differ.
 */
static void join_halves(json_t *directory, const struct runs *runs, size_t *leaders,
			const bool *leads_both_kinds)
{
	size_t halves[2], count = 0, keyed = 0;
	const char *label;
	json_t *leader;

	if (json_object_size(directory) != 2)
		return;
	json_object_foreach(directory, label, leader) {
		halves[count++] = json_integer_value(leader);
		keyed += strchr(label, '=') != NULL;
	}
	if (count == 2 && keyed < 2 && !leads_both_kinds[halves[0]] &&
	    !leads_both_kinds[halves[1]] &&
	    is_schedule(&runs->inputs[halves[0]]) != is_schedule(&runs->inputs[halves[1]]))
		leaders[halves[1]] = halves[0];
}

/* An input's leader is the first input of its run. */
static int find_leaders(const struct runs *runs, size_t *leaders)
{
	bool *leads_both_kinds = calloc(runs->input_count, sizeof(bool));
	json_t *labels, *directory;
	const char *path;
	int err = 0;

	if (!leads_both_kinds)
		return fail(ENOMEM, "out of memory");
	labels = json_object();
	for (size_t i = 0; i < runs->input_count && !err; i++) {
		err = label_input(labels, runs, i, &leaders[i]);
		leads_both_kinds[leaders[i]] |=
			is_schedule(&runs->inputs[i]) != is_schedule(&runs->inputs[leaders[i]]);
	}
	json_object_foreach(labels, path, directory)
		join_halves(directory, runs, leaders, leads_both_kinds);
	for (size_t i = 0; i < runs->input_count; i++)
		leaders[i] = leaders[leaders[i]];
	free(leads_both_kinds);
	json_decref(labels);
	return err;
}

static int sort_into_runs(struct runs *runs)
{
	size_t *leaders = calloc(runs->input_count, sizeof(*leaders));
	int err = leaders ? find_leaders(runs, leaders) : fail(ENOMEM, "out of memory");

	for (size_t i = 0; leaders && i < runs->input_count && !err; i++) {
		struct run *run = runs->inputs[leaders[i]].run ?: &runs->items[runs->count++];

		if (!run->name)
			run->name = name_run(&runs->inputs[i]);
		err = run->name ? run_add_input(run, &runs->inputs[i]) :
				  fail(ENOMEM, "out of memory");
	}
	free(leaders);
	return err;
}

static int open_inputs(struct runs *runs, struct locations *found, const struct input_args *args)
{
	int err;

	*runs = (struct runs){ .items = calloc(found->count + 1, sizeof(struct run)),
			       .inputs = calloc(found->count + 1, sizeof(struct input)) };
	if (!runs->items || !runs->inputs)
		return fail_errno(ENOMEM, "opening the inputs");
	for (; runs->input_count < found->count; runs->input_count++) {
		err = input_open_at(&runs->inputs[runs->input_count],
				    &found->items[runs->input_count], &args->options);
		if (err)
			return err;
	}
	err = args->may_repeat || found->count == 1 ?
		      0 :
		      inputs_refuse_repeats(runs->inputs, found->count);
	return err ?: sort_into_runs(runs) ?: runs_join_one_schedule(runs, NAMED_BY_CPU);
}

int runs_open(struct runs *runs, const struct input_args *args)
{
	struct locations found = { 0 };
	int err = 0;

	*runs = (struct runs){ 0 };
	/* A campaign has thousands of files. */
	allow_many_files();
	for (size_t i = 0; i < args->count && !err; i++)
		err = locate(&found, args->paths[i], &args->options);
	if (!err)
		err = open_inputs(runs, &found, args);
	locations_free(&found);
	array_for_each(run, runs)
		parts_align_clocks(run);
	return err;
}

void runs_close(struct runs *runs)
{
	array_for_each(run, runs) {
		free(run->name);
		free(run->inputs.items);
		free(run->streams.items);
		free(run->choice);
		if (run->roster) {
			schedule_free(&run->roster->schedule);
			free(run->roster->shares_name);
		}
		free(run->roster);
	}
	for (size_t i = 0; i < runs->input_count; i++)
		input_close(&runs->inputs[i]);
	free(runs->items);
	free(runs->inputs);
}

struct input *run_schedule_input(const struct run *run)
{
	array_for_each(stream, &run->streams)
		if (stream->info->kind == STREAM_SCHED)
			return stream->input;
	return NULL;
}
