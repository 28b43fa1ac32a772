// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "base/common.h"
#include "base/message.h"
#include "record/bpf/programs.h"

#include "bpf/probes.skel.h"

/* Asked first, because libbpf blames a refusal on other things. */
static int check_permission(void)
{
	static const struct bpf_insn nothing[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						   { .code = BPF_JMP | BPF_EXIT } };
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", nothing,
			       ARRAY_SIZE(nothing), NULL);

	if (fd == -EPERM || fd == -EACCES)
		return fail(
			-fd,
			"no permission to trace with eBPF: it takes root, or CAP_BPF and CAP_PERFMON");
	if (fd < 0)
		return fail_errno(-fd, "this kernel does not run eBPF tracing programs");
	close(fd);
	return 0;
}

static struct bpf_map *shared_map(const struct programs *programs, enum shared_array array)
{
	struct bpf_map *maps[SHARED_ARRAYS] = {
		[SHARED_CPUS] = programs->skeleton->maps.cpus,
		[SHARED_OVERHEAD_SLOTS] = programs->skeleton->maps.overhead_slots,
		[SHARED_SCHED_SLOTS] = programs->skeleton->maps.sched_slots,
	};

	return maps[array];
}

static bool serves(const struct bpf_program *program, const struct kernel_hooks *hooks,
		   unsigned int wanted)
{
	return hooks_use(hooks, wanted, bpf_program__name(program) + strlen("on_"));
}

static void configure(struct programs *programs, const struct kernel_hooks *hooks,
		      unsigned int wanted)
{
	struct bpf_program *program;

	programs->settings.tick_function = hooks->tick_function;
	programs->settings.switch_has_state = hooks->switch_has_state;
	programs->skeleton->rodata->settings = programs->settings;
	for (int i = 0; i < SHARED_ARRAYS; i++)
		bpf_map__set_max_entries(shared_map(programs, i), MAX(programs->lengths[i], 1));
	bpf_object__for_each_program(program, programs->skeleton->obj)
		bpf_program__set_autoload(program, serves(program, hooks, wanted));
	bpf_program__set_autoload(programs->skeleton->progs.on_clock, true);
	bpf_program__set_autoload(programs->skeleton->progs.on_start,
				  programs->settings.wanted[ST_EVENT_SWITCH_TO]);
}

static int map_array(struct programs *programs, enum shared_array array)
{
	const struct bpf_map *map = shared_map(programs, array);
	size_t size = (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
			    bpf_map__fd(map), 0);

	if (memory == MAP_FAILED)
		return fail_errno(errno, "cannot map the eBPF buffers");
	programs->arrays[array] = memory;
	programs->sizes[array] = size;
	return 0;
}

int programs_attach(struct programs *programs, const struct kernel_hooks *hooks,
		    unsigned int wanted)
{
	struct probes *skeleton = programs->skeleton;
	struct bpf_program *kprobe = skeleton->progs.on_finish_task_switch;
	struct bpf_program *program;
	int err;

	bpf_object__for_each_program(program, skeleton->obj)
		bpf_program__set_autoattach(program, serves(program, hooks, wanted));
	err = probes__attach(skeleton);
	if (err)
		return fail_errno(-err, "cannot attach the eBPF programs");
	if (!serves(kprobe, hooks, wanted) || skeleton->links.on_finish_task_switch)
		return 0;
	skeleton->links.on_finish_task_switch =
		bpf_program__attach_kprobe(kprobe, false, hooks->finish_task_switch);
	if (!skeleton->links.on_finish_task_switch)
		return fail_errno(errno, "cannot set the kprobe on %s that CXS needs",
				  hooks->finish_task_switch);
	return 0;
}

int programs_load(struct programs *programs, const struct kernel_hooks *hooks, unsigned int wanted)
{
	int err = check_permission();

	if (err)
		return err;
	programs->skeleton = probes__open();
	if (!programs->skeleton)
		return fail_errno(errno, "cannot open the eBPF programs");
	configure(programs, hooks, wanted);
	err = probes__load(programs->skeleton);
	if (err)
		return fail_errno(-err, "cannot load the eBPF programs and their buffers");
	for (int i = 0; i < SHARED_ARRAYS && !err; i++)
		err = map_array(programs, i);
	return err;
}

void programs_set_gate(struct programs *programs, uint32_t gate)
{
	__atomic_store_n(&programs->skeleton->bss->gate, gate, __ATOMIC_SEQ_CST);
}

int programs_note_running_task(struct programs *programs, int cpu)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);
	int err = bpf_prog_test_run_opts(bpf_program__fd(programs->skeleton->progs.on_start),
					 &options);

	/* A CPU that has just gone offline runs nothing. */
	return err && err != -ENXIO ? fail_errno(-err, "cannot ask CPU %d what it runs", cpu) : 0;
}

int64_t programs_read_clock(struct programs *programs)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);

	if (bpf_prog_test_run_opts(bpf_program__fd(programs->skeleton->progs.on_clock), &options))
		return -1;
	return (int64_t)programs->skeleton->bss->clock_reading;
}

void programs_stop(struct programs *programs)
{
	programs_set_gate(programs, PROBE_GATE_NONE);
	probes__detach(programs->skeleton);
}

uint64_t programs_skipped(const struct programs *programs)
{
	struct bpf_program *program;
	uint64_t count = 0;

	bpf_object__for_each_program(program, programs->skeleton->obj) {
		struct bpf_prog_info info = { 0 };
		__u32 size = sizeof(info);

		if (bpf_program__autoload(program) &&
		    !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			count += info.recursion_misses;
	}
	return count;
}

void programs_free(struct programs *programs)
{
	for (int i = 0; i < SHARED_ARRAYS; i++)
		if (programs->arrays[i])
			munmap(programs->arrays[i], programs->sizes[i]);
	probes__destroy(programs->skeleton);
}
