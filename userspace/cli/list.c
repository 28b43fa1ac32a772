// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/message.h"
#include "base/units.h"
#include "capture/event_file.h"
#include "cli/command.h"
#include "render/list_tables.h"
#include "record/source.h"
#include "record/survey.h"

enum {
	OPTION_SOURCE = 0x300,
	OPTION_CPUS,
	OPTION_ELF
};

struct request {
	struct input_options options;
	enum table_format format;
	const char *capture, *elf, *source;
	cpu_set_t cpus;
	bool is_live; /* an option asks about this machine */
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	request->is_live |= key == OPTION_SOURCE || key == OPTION_CPUS;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->options;
		state->child_inputs[1] = &request->format;
		return 0;
	case OPTION_SOURCE:
		request->source = source_names[option_choose(state, "--source", arg, source_names)];
		return 0;
	case OPTION_CPUS:
		option_require(state, parse_cpu_list(arg, &request->cpus), "--cpus",
			       "a list such as 0,2-5", arg);
		return 0;
	case OPTION_ELF:
		request->elf = arg;
		return 0;
	case ARGP_KEY_ARG:
		if (request->capture)
			argp_error(state, "name one capture at most");
		request->capture = arg;
		return 0;
	case ARGP_KEY_END:
		if (request->is_live && (request->capture || request->elf))
			argp_error(state, "--source and --cpus are about this machine, not a file");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "source", OPTION_SOURCE, "auto|device|bpf", 0, "The source to ask, as for record", 0 },
	{ "cpus", OPTION_CPUS, "LIST", 0, "Only these cores, such as 0,2-5", 0 },
	{ "elf", OPTION_ELF, "FILE", 0,
	  "List the events compiled into a kernel, a module or a program instead", 0 },
	{ 0 },
};

static const struct argp_child children[] = { { .argp = &trace_options_argp },
					      { .argp = &table_argp },
					      { 0 } };

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[CAPTURE]",
	.doc = "List the devices, event sets and counters of this machine, or of a capture.\v"
	       "Nothing is traced. CSV has the counters alone.",
	.children = children,
};

static int print(const struct request *request, const struct manifest *manifest)
{
	return request->elf ? list_call_sites(request->elf, &manifest->events, request->format) :
			      list_directory(manifest, request->format);
}

static int list_capture(const struct request *request)
{
	struct input input;
	int err = input_open(&input, request->capture, &request->options);

	if (err)
		return err;
	if (!input.format->open_stream)
		err = fail(EINVAL, "%s: is %s, which has no directory; `preen info' describes it",
			   input.path, input.format->description);
	else
		err = print(request, &input.manifest);
	input_close(&input);
	return err;
}

static int list_machine(const struct request *request)
{
	struct manifest manifest;
	int err = manifest_init(&manifest) ?:
			  event_file_load(&manifest.events, request->options.event_table);

	if (!err && !request->elf)
		err = survey_machine(&manifest, request->source, &request->cpus);
	if (manifest.clock.hz <= 0)
		manifest.clock.hz = request->options.clock_hz;
	if (!err)
		err = print(request, &manifest);
	manifest_free(&manifest);
	return err;
}

static int run(int argc, char **argv)
{
	struct request request = { .source = "auto" };

	memset(&request.cpus, 0xff, sizeof(request.cpus));
	argp_parse(&argp, argc, argv, 0, NULL, &request);
	return status_of(request.capture ? list_capture(&request) : list_machine(&request));
}

COMMAND(list, .name = "list", .summary = "List what this machine or a capture can record",
	.run = run);
