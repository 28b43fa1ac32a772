// SPDX-License-Identifier: GPL-2.0-only
#include "base/progress.h"
#include "input/reader.h"
#include "cli/command.h"
#include "export/export.h"
#include "input/result_file.h"

extern const struct exporter *const exporters_start[] __asm__("__start_preen_exporters");
extern const struct exporter *const exporters_end[] __asm__("__stop_preen_exporters");

enum {
	OPTION_TO = 0x400,
	OPTION_BY,
};

static struct {
	struct export_request request;
	const struct exporter *exporter;
	char names[256]; /* "csv|float32" */
} args;

static int export(struct runs *runs)
{
	const struct exporter *exporter = args.exporter;
	struct export_request *request = &args.request;
	struct result_file file;
	int err;

	request->runs = *runs;
	if (exporter->run)
		return exporter->run(request);
	err = result_open(&file, request->path, exporter->signature, &request->runs);
	if (err)
		return err;
	scan_progress_begin(request->runs.inputs, request->runs.input_count);
	err = exporter->write(file.stream, request);
	progress_end();
	return result_close(&file, err);
}

static const struct exporter *find_exporter(const char *name)
{
	for (const struct exporter *const *entry = exporters_start; entry != exporters_end; entry++)
		if (!strcasecmp((*entry)->name, name))
			return *entry;
	return NULL;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case OPTION_TO:
		args.exporter = find_exporter(arg);
		if (!args.exporter)
			argp_error(state, "--to takes %s, not '%s'", args.names, arg);
		return 0;
	case OPTION_BY:
		option_choose(state, "--by", arg, (const char *const[]){ "task", NULL });
		args.request.samples.by_task = true;
		return 0;
	case ARGP_KEY_END:
		if (!args.exporter)
			argp_error(state, "say which format: --to %s", args.names);
		if (!args.request.path)
			argp_error(state, "say where to write: -o PATH");
		else if (args.request.samples.by_task && args.exporter &&
			 (args.exporter->write || !strcmp(args.request.path, "-") ||
			  has_extension(args.request.path, ".csv")))
			argp_error(
				state,
				"--by task is for a directory of sample files; one file names the pid of each sample");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* The options depend on which exports are linked in, so they are put together here. */
static int run_export(int argc, char **argv)
{
	struct argp_option options[exporters_end - exporters_start + 5], *option = options;
	const struct command command = {
		.argp = { .options = options,
			  .parser = parse_option,
			  .doc = "Write samples or the whole timeline for other tools." },
		.plain = { { 'o', .text = &args.request.path } },
		.reads_tasks = true,
		.shared = { { &sample_argp, &args.request.samples } },
		.work = export,
	};

	*option++ = (struct argp_option){ "to", OPTION_TO, args.names, 0, "The format", 0 };
	*option++ = (struct argp_option){ "output", 'o', "PATH", 0, "Where to write", 0 };
	*option++ = (struct argp_option){
		"by", OPTION_BY, "task", 0, "In a directory, give each task its own files", 0
	};
	*option++ = (struct argp_option){ .doc = "Formats:", .group = 1 };
	for (const struct exporter *const *entry = exporters_start; entry != exporters_end;
	     entry++) {
		size_t used = strlen(args.names);

		snprintf(args.names + used, sizeof(args.names) - used, "%s%s", used ? "|" : "",
			 (*entry)->name);
		*option++ = (struct argp_option){ .name = (*entry)->name,
						  .flags = OPTION_DOC | OPTION_NO_USAGE,
						  .doc = (*entry)->summary };
	}
	*option = (struct argp_option){ 0 };
	return run_on_inputs(&command, argc, argv);
}

COMMAND(export, .name = "export", .summary = "Write samples or a timeline for other tools",
	.run = run_export);
