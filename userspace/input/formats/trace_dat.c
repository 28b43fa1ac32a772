// SPDX-License-Identifier: GPL-2.0-only
/*
 * trace-cmd's trace.dat. Opening one turns it into a sched stream for each CPU, in temporary files.
 * A child process does that within limits, since a damaged file can crash or hang the libraries.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"
#include "base/text.h"
#include "input/formats/ftrace.h"
#include "input/input.h"

#define SIGNATURE "\x17\x08\x44tracing"
#define CPU_SECONDS_WITHOUT_PROGRESS 10
#define CHILD_MEMORY ((rlim_t)1 << 30)

#define RECORD_LINE                                                                                    \
	"trace-cmd record -C mono -i --no-filter -e sched_switch -e 'sched_wak*' -e sched_pi_setprio " \
	"-e 'hrtimer_*' -e irq -e irq_vectors -e 'sys_*_sched_yield'"

struct trace_dat {
	FILE *streams[FT_MAX_CPUS];
	uint64_t records[FT_MAX_CPUS];
};

void ftrace_show_progress(void)
{
	setitimer(ITIMER_PROF,
		  &(struct itimerval){ .it_value.tv_sec = CPU_SECONDS_WITHOUT_PROGRESS }, NULL);
}

void *ftrace_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		abort();
	return memory;
}

/* The limit is on top of what the process has, which under a sanitizer is terabytes. */
static void limit_memory(void)
{
	char sizes[128];
	const char *data = sizes;
	struct rlimit limit;

	if (read_first_line("/proc/self/statm", sizes, sizeof(sizes)) ||
	    getrlimit(RLIMIT_DATA, &limit))
		return;
	for (int i = 0; i < 5; i++)
		data += strcspn(data, " ") + 1;
	limit.rlim_cur =
		MIN(limit.rlim_cur, strtoull(data, NULL, 10) * getpagesize() + CHILD_MEMORY);
	setrlimit(RLIMIT_DATA, &limit);
}

static _Noreturn void be_child(int fd, int out, struct ftrace_findings *findings)
{
	FILE *records = fdopen(out, "w");
	int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	sigset_t none;

	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	limit_memory();
	ftrace_show_progress();
	/* The libraries print their complaints on both. */
	dup2(nowhere, STDOUT_FILENO);
	dup2(nowhere, STDERR_FILENO);
	if (records && !lseek(fd, 0, SEEK_SET))
		ftrace_convert(fd, records, findings);
	_exit(0);
}

static int add_record(struct trace_dat *dat, const struct st_record *record)
{
	FILE **stream = &dat->streams[record->cpu];

	if (!*stream) {
		int fd = scratch_open();

		if (fd < 0)
			return fd;
		*stream = fdopen(fd, "w");
		if (!*stream) {
			close(fd);
			return fail_errno(ENOMEM, SCRATCH_NAME);
		}
	}
	dat->records[record->cpu]++;
	return fwrite_unlocked(record, sizeof(*record), 1, *stream) ?
		       0 :
		       fail_errno(errno, SCRATCH_NAME);
}

static int sort_by_cpu(struct input *input, int from)
{
	struct st_record records[2048];
	ssize_t size;
	int err = 0;

	while (!err && (size = read_fully(from, records, sizeof(records), FILE_POSITION))) {
		if (size < 0)
			return fail_errno((int)-size, "%s", input->path);
		for (size_t i = 0; i < size / sizeof(*records) && !err; i++)
			err = add_record(input->state, &records[i]);
	}
	return err;
}

static int convert(struct input *input, struct ftrace_findings *findings)
{
	int ends[2], err;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(errno, "%s", input->path);
	child = fork();
	if (!child) {
		close(ends[0]);
		be_child(input->fd, ends[1], findings);
	}
	err = child < 0 ? fail_errno(errno, "%s", input->path) : 0;
	close(ends[1]);
	err = err ?: sort_by_cpu(input, ends[0]);
	/* If that failed, the child's next write ends it. */
	close(ends[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	if (err || findings->is_finished)
		return err;
	if (!*findings->problem)
		return fail(EINVAL, "%s: is cut short or damaged: libtracecmd broke down on it",
			    input->path);
	fail(EINVAL, "%s: %s", input->path, findings->problem);
	return findings->lacks_events ? fail(EINVAL, "record with: " RECORD_LINE) : -EINVAL;
}

static int add_streams(struct input *input, const struct ftrace_findings *findings)
{
	struct manifest *manifest = &input->manifest;
	const struct trace_dat *dat = input->state;

	manifest->streams = calloc(FT_MAX_CPUS, sizeof(*manifest->streams));
	if (!manifest->streams)
		return fail_errno(ENOMEM, "%s", input->path);
	for (int cpu = 0; cpu < FT_MAX_CPUS; cpu++) {
		struct stream_info *stream = &manifest->streams[manifest->stream_count];

		if (!dat->streams[cpu])
			continue;
		if (fflush(dat->streams[cpu]))
			return fail_errno(errno, SCRATCH_NAME);
		manifest->stream_count++;
		stream_info_init(stream, STREAM_SCHED);
		snprintf(stream->name, sizeof(stream->name), "sched%d", cpu);
		stream->cpu = cpu;
		stream->counters.records = dat->records[cpu];
		stream->dropped =
			(int64_t)MIN(findings->cpus[cpu].dropped, INT64_MAX / FT_MAX_CPUS);
		stream->loss_possible = findings->cpus[cpu].loss_possible;
	}
	json_object_set_new(manifest->about, "source", json_string("trace-cmd"));
	json_object_set_new(manifest->about, "trace_clock", json_text(findings->clock));
	if (*findings->buffer)
		json_object_set_new(manifest->about, "buffer", json_text(findings->buffer));
	return 0;
}

static void tell_shortcomings(const char *path, const struct ftrace_findings *findings)
{
	bool is_estimated = ftrace_has_timers(findings) && strcmp(findings->clock, "mono") != 0;

	for (int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		if (findings->cpus[cpu].is_damaged)
			note("%s: CPU %d's events are damaged, and only those before the damage are read",
			     path, cpu);
	if (findings->other_schedules)
		note("%s: several buffers hold a schedule, and only %s is read", path,
		     *findings->buffer ? text_excerpt(findings->buffer).text : "the main one");
	if (findings->has[FTRACE_TIMER_ENTRY] && !findings->has_symbols)
		note("%s: lacks the kernel's symbols, so its timers cannot be told apart; record as root, with kernel.kptr_restrict below 2",
		     path);
	if (findings->gaps)
		note("%s: switches are missing in %" PRIu64 " places, as under a filter", path,
		     findings->gaps);
	if (is_estimated)
		note("%s: its clock is not the timers' own, so release times are estimated", path);
	if (*findings->missing)
		note("%s: lacks the events%s", path, findings->missing);
	if (*findings->missing || findings->gaps || is_estimated)
		note("this records all that preen uses: " RECORD_LINE);
}

static int open_trace_dat(struct input *input, bool big_endian)
{
	struct ftrace_findings *findings;
	int err;

	if (!ftrace_convert)
		return fail(ENOTSUP, "%s: is a trace-cmd file, and this build has no libtracecmd",
			    input->path);
	input->state = calloc(1, sizeof(struct trace_dat));
	if (!input->state)
		return fail_errno(ENOMEM, "%s", input->path);
	findings = mmap(NULL, sizeof(*findings), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			-1, 0);
	if (findings == MAP_FAILED)
		return fail_errno(errno, "%s", input->path);
	err = convert(input, findings) ?: add_streams(input, findings);
	if (!err)
		tell_shortcomings(input->path, findings);
	munmap(findings, sizeof(*findings));
	return err;
}

static void close_trace_dat(struct input *input)
{
	struct trace_dat *dat = input->state;

	for (int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		if (dat->streams[cpu])
			fclose(dat->streams[cpu]);
	free(dat);
}

static int open_stream(const struct input *input, const struct stream_info *stream, bool clean,
		       char path[PATH_MAX])
{
	const struct trace_dat *dat = input->state;
	int fd = fcntl(fileno(dat->streams[stream->cpu]), F_DUPFD_CLOEXEC, 0);

	snprintf(path, PATH_MAX, "%s", input->path);
	return fd < 0 ? fail_errno(errno, "%s", input->path) : fd;
}

static struct fit recognise(const struct look *look)
{
	bool fits = look->size >= strlen(SIGNATURE) &&
		    !memcmp(look->data, SIGNATURE, strlen(SIGNATURE));

	return (struct fit){ .strength = fits ? FIT_LONG_SIGNATURE : 0 };
}

const struct input_format trace_dat_format = {
	.name = "trace-cmd",
	.description = "a trace-cmd file",
	.file_names = "trace*.dat",
	.is_whole_run = true,
	.recognise = recognise,
	.open = open_trace_dat,
	.close = close_trace_dat,
	.open_stream = open_stream,
};
