// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "base/progress.h"
#include "capture/loss.h"
#include "clean/plan.h"
#include "input/cleanable.h"
#include "input/formats/trace.h"
#include "input/names.h"
#include "input/reader.h"
#include "cli/command.h"
#include "render/json_print.h"
#include "render/stream_table.h"

enum {
	OPTION_CHECK = 256,
	OPTION_JSON
};

static struct {
	struct clean_plan plan;
	enum table_format format;
	bool json;
} args;

static const struct argp_option options[] = {
	{ "output", 'o', "DIR", 0, "Make DIR a capture, with a copy of each raw file", 0 },
	{ "check", OPTION_CHECK, NULL, 0, "Only count what the rules would do", 0 },
	{ "json", OPTION_JSON, NULL, 0, "Print the streams as a manifest holds them", 0 },
	{ 0 },
};

static error_t check_options(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_END && args.plan.check && args.plan.directory)
		argp_error(state, "--check writes nothing, so it takes no -o");
	return ARGP_ERR_UNKNOWN;
}

static int check_input(const struct input *input, const struct clean_plan *plan)
{
	int err = input->is_directory ? input_check_in_step(input) : input_check_cleanable(input);

	if (err || plan->check || plan->directory)
		return err;
	if (input->packed)
		return fail(EINVAL,
			    "%s: is packed, and so has no place beside it; give -o DIR or --check",
			    input->path);
	if (!strcmp(input->path, "-") || input->spooled)
		return fail(EINVAL, "%s: a stream has no place beside it; give -o DIR or --check",
			    input->path);
	if (!input->is_directory && input_is_capture_member(input))
		return fail(EINVAL, "%s: is part of a capture; name its directory, or give -o DIR",
			    input->path);
	return 0;
}

static int open_raw(struct record_file *raw, const void *input, const struct stream_info *stream)
{
	return stream_open_raw(raw, input, stream);
}

/* Refuses what cannot be cleaned, and tells the plan what it needs to know of the rest. */
static int add_inputs(struct clean_plan *plan, const struct input *inputs, size_t count)
{
	int err = array_reserve(&plan->inputs, count);

	plan->open_raw = open_raw;
	for (const struct input *input = inputs; input < inputs + count && !err; input++) {
		struct clean_input *added = &plan->inputs.items[plan->inputs.count];

		/* A directory's other traces need no cleaning. */
		if (input->is_listed && !input->is_directory && !input_needs_cleaning(input))
			continue;
		plan->inputs.count++;
		*added = (struct clean_input){ .path = input->path,
					       .fd = input->fd,
					       .manifest = &input->manifest,
					       .is_capture = input->is_directory,
					       .size_differs = input->size_differs,
					       .handle = input };
		snprintf(added->name, sizeof(added->name), "%.*s", NAME_MAX,
			 name_unpacked(basename(input->path)).text);
		if (!added->is_capture && input->has_manifest)
			name_manifest(added->wrapper_manifest, basename(input->path), true);
		err = check_input(input, plan);
	}
	if (!err && !plan->inputs.count)
		return check_input(inputs, plan);
	return err;
}

static bool names_repeat(const struct clean_plan *plan)
{
	json_t *names = json_object();
	bool repeat;

	for (size_t i = 0; i < plan->count; i++)
		json_object_set_new_nocheck(names, plan->streams[i].name, json_true());
	repeat = json_object_size(names) < plan->count;
	json_decref(names);
	return repeat;
}

static int print_table(struct clean_plan *plan, enum table_format format)
{
	struct table *table;

	if (format == TABLE_ALIGNED && !names_repeat(plan))
		return stream_table_print(stdout, format, plan->streams, plan->count);
	table = stream_table_begin(stdout, format);
	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < plan->count; i++)
		stream_table_add(table, plan->jobs[i].input->path, &plan->streams[i]);
	return table_end(table);
}

static int print_json(const struct clean_plan *plan)
{
	json_t *streams = manifest_streams_json(plan->streams, plan->count), *stream;
	size_t i;

	json_array_foreach(streams, i, stream)
		json_object_set_new(stream, "input", json_text(plan->jobs[i].input->path));
	return json_print(json_pack("{so}", "streams", streams));
}

static int clean(struct runs *runs)
{
	struct clean_plan *plan = &args.plan;
	int err = add_inputs(plan, runs->inputs, runs->input_count) ?: clean_plan_make(plan);

	/* One note about an unknown rate is enough. */
	for (size_t i = 0; i < runs->input_count && !err; i++) {
		if (!runs->inputs[i].manifest.clock.hz) {
			manifest_note_unknown_rate(&runs->inputs[i].manifest);
			break;
		}
	}
	if (!err) {
		scan_progress_begin(runs->inputs, runs->input_count);
		err = clean_plan_run(plan);
		progress_end();
	}
	if (!err)
		err = args.json ? print_json(plan) : print_table(plan, args.format);
	for (size_t i = 0; i < runs->input_count && !err; i++)
		loss_note_unseen(&runs->inputs[i].manifest, runs->inputs[i].path);
	clean_plan_free(plan);
	return err;
}

COMMAND(clean, .name = "clean", .summary = "Apply the cleaning rules to captures and files",
	.argp = { .options = options,
		  .parser = check_options,
		  .doc = "Apply the three cleaning rules to captures and overhead files, and count what "
			 "they did. No input is changed.\v"
			 "Without -o, X.bin gets X.clean beside it, and a capture gets new clean files and "
			 "counters. This also finishes a capture whose recorder was killed." },
	.plain = { { 'o', .text = &args.plan.directory },
		   { OPTION_CHECK, .flag = &args.plan.check },
		   { OPTION_JSON, .flag = &args.json } },
	.shared = { { &table_format_argp, &args.format } }, .work = clean);
