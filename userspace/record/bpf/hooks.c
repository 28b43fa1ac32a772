// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <bpf/btf.h>
#include <linux/perf_event.h>

#include <preen/probe_hooks.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "record/bpf/hooks.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define KPROBE_SOURCE "/sys/bus/event_source/devices/kprobe"
#define FINISH_TASK_SWITCH "finish_task_switch"
#define MOST_SYMBOLS_IN_FILE 1000

/*
 * The probes read task_struct.__state, which 5.14 brought. They compare and swap, which arm64's
 * compiler of eBPF learnt in 5.18, together with the function that is named here.
 */
#ifdef __aarch64__
#define OLDEST_LINUX "5.18"
#define OLDEST_LINUX_BROUGHT "aarch64_insn_gen_dmb"
#else
#define OLDEST_LINUX "5.14"
#define OLDEST_LINUX_BROUGHT "__state"
#endif

#define SITE(name, hooks) { #name, hooks },
#define VECTOR_SITES(stem, vector, ipi) PROBE_VECTOR_ROWS(SITE, stem, ipi)

static const struct {
	const char *place;
	unsigned int hooks;
} sites[] = { PROBE_TRACEPOINTS(SITE)
		      PROBE_VECTORS(VECTOR_SITES){ FINISH_TASK_SWITCH, PROBE_HOOK_SWITCHED } };

/* The first that applies is given. */
static const struct {
	unsigned int hooks;
	const char *reason;
} reasons[] = {
	{ PROBE_HOOK_SWITCHED,
	  "this kernel has neither the sched_exit_tp tracepoint (Linux 6.15) nor a kprobe for " FINISH_TASK_SWITCH },
	{ PROBE_HOOK_SCHEDULE,
	  "this kernel has neither the sched_entry_tp tracepoint (Linux 6.15) nor rcu_utilization" },
	{ PROBE_HOOK_CALL, "this kernel has no csd_function_entry tracepoint (Linux 6.5)" },
	{ PROBE_HOOK_IPI_SEND, "this kernel has no ipi_send_cpu tracepoint (Linux 6.4)" },
	{ PROBE_HOOK_IPI_ARRIVAL, "this kernel has no reschedule_entry tracepoint (x86 only)" },
	{ ~PROBE_HOOK_NO_SWITCH, "this kernel lacks a scheduler, timer or interrupt tracepoint" },
};

static uint64_t site_bit(const char *place)
{
	for (size_t i = 0; i < ARRAY_SIZE(sites); i++)
		if (!strcmp(sites[i].place, place))
			return 1ULL << i;
	return 0;
}

static unsigned int hooks_at(uint64_t site_bits)
{
	unsigned int served = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sites); i++)
		if (site_bits >> i & 1)
			served |= sites[i].hooks;
	return served;
}

/* Each tracepoint has a typedef for a pointer to its handler. Returns 0 if there is none. */
static int tracepoint_parameters(const struct btf *btf, const char *tracepoint)
{
	const struct btf_type *type;
	char name[80];
	int id;

	snprintf(name, sizeof(name), "btf_trace_%s", tracepoint);
	id = btf__find_by_name_kind(btf, name, BTF_KIND_TYPEDEF);
	if (id < 0)
		return 0;
	type = btf__type_by_id(btf, btf__type_by_id(btf, id)->type);
	return btf_vlen(btf__type_by_id(btf, type->type));
}

/*
 * An older kernel will do if its @btf, which may be NULL, shows that it was given what it lacked.
 */
static int check_release(struct btf *btf)
{
	struct utsname kernel;

	if (uname(&kernel) || strverscmp(kernel.release, OLDEST_LINUX) >= 0 ||
	    (btf && btf__find_str(btf, OLDEST_LINUX_BROUGHT) > 0))
		return 0;
	return fail(ENOTSUP,
		    "the eBPF source needs Linux " OLDEST_LINUX
		    " or later, and this is %s; preen's module (preen-dkms) works from 5.10",
		    kernel.release);
}

static int read_btf(struct btf **btf)
{
	int err;

	if (access(KERNEL_BTF, R_OK)) {
		err = errno;
		return check_release(NULL) ?:
					     fail_errno(
						     err,
						     "the eBPF source needs a kernel with CONFIG_DEBUG_INFO_BTF (preen's module does not): %s",
						     KERNEL_BTF);
	}
	*btf = btf__parse_raw(KERNEL_BTF);
	return *btf ? check_release(*btf) : fail_errno(errno, "%s", KERNEL_BTF);
}

static void find_tracepoints(struct kernel_hooks *hooks, const struct btf *btf)
{
	for (size_t i = 0; i < ARRAY_SIZE(sites); i++)
		if (tracepoint_parameters(btf, sites[i].place))
			hooks->sites |= 1ULL << i;
	/* The first parameter is the handler's own. */
	hooks->switch_has_state = tracepoint_parameters(btf, "sched_switch") > 4;
}

/*
 * A kprobe is set through perf_event_open(). Above level 2, Debian's and Ubuntu's kernels keep that
 * call to CAP_SYS_ADMIN, and others do not, so this tries it with an event that counts nothing.
 */
static bool perf_is_forbidden(void)
{
	struct perf_event_attr nothing = { .type = PERF_TYPE_SOFTWARE,
					   .size = sizeof(nothing),
					   .config = PERF_COUNT_SW_DUMMY,
					   .disabled = 1,
					   .exclude_kernel = 1 };
	char level[16];
	int fd;

	if (read_first_line("/proc/sys/kernel/perf_event_paranoid", level, sizeof(level)) ||
	    strtol(level, NULL, 10) <= 2)
		return false;
	fd = (int)syscall(SYS_perf_event_open, &nothing, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return errno == EACCES;
	close(fd);
	return false;
}

/* The earlier in the list, the higher; 0 for any other symbol. */
static size_t tick_rank(const char *symbol)
{
	static const char *const names[] = { PROBE_TICK_FUNCTIONS };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(symbol, names[i]))
			return ARRAY_SIZE(names) - i;
	return 0;
}

/* Also finish_task_switch.isra.0, but not the part that the compiler moved out of line. */
static bool is_finish_task_switch(const char *symbol)
{
	return strcspn(symbol, ".") == strlen(FINISH_TASK_SWITCH) &&
	       !strncmp(symbol, FINISH_TASK_SWITCH, strlen(FINISH_TASK_SWITCH)) &&
	       !strstr(symbol, ".cold");
}

/* The list is slow to read, so this stops past the tick's file, which follows the scheduler. */
static void find_functions(struct kernel_hooks *hooks)
{
	bool has_kprobes = !hooks->kprobe_is_forbidden && !access(KPROBE_SOURCE, F_OK);
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[1024], symbol[sizeof(hooks->finish_task_switch)];
	size_t best = 0, left = SIZE_MAX;

	if (!symbols)
		return;
	while (left-- && fgets(line, sizeof(line), symbols) &&
	       sscanf(line, "%*s %*c %63s", symbol) == 1) {
		if (has_kprobes && is_finish_task_switch(symbol)) {
			memcpy(hooks->finish_task_switch, symbol, sizeof(symbol));
			hooks->sites |= site_bit(FINISH_TASK_SWITCH);
		} else if (tick_rank(symbol) > best) {
			hooks->tick_function = strtoull(line, NULL, 16);
			best = tick_rank(symbol);
			left = MOST_SYMBOLS_IN_FILE;
		}
	}
	fclose(symbols);
}

int hooks_find(struct kernel_hooks *hooks)
{
	struct btf *btf = NULL;
	int err = read_btf(&btf);

	*hooks = (struct kernel_hooks){ 0 };
	if (!err) {
		find_tracepoints(hooks, btf);
		hooks->kprobe_is_forbidden =
			!(hooks_at(hooks->sites) & PROBE_HOOK_SWITCHED) && perf_is_forbidden();
		find_functions(hooks);
	}
	btf__free(btf);
	return err;
}

const char *hooks_why_missing(const struct kernel_hooks *hooks, unsigned int event)
{
	unsigned int absent = probe_hooks_for(event);

	if (!absent)
		return "a stock kernel has nothing that corresponds to it";
	absent &= ~hooks_at(hooks->sites);
	if (absent & PROBE_HOOK_SWITCHED && hooks->kprobe_is_forbidden)
		return "before Linux 6.15 it needs a kprobe, which takes root, or kernel.perf_event_paranoid at 2 or less";
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (absent & reasons[i].hooks)
			return reasons[i].reason;
	if (event == FT_TICK && !hooks->tick_function)
		return "/proc/kallsyms does not show the tick's function (it takes root or CAP_SYSLOG, and kernel.kptr_restrict below 2)";
	return NULL;
}

bool hooks_use(const struct kernel_hooks *hooks, unsigned int wanted, const char *place)
{
	uint64_t bit = site_bit(place) & hooks->sites;
	unsigned int served = hooks_at(bit), served_earlier = hooks_at(hooks->sites & (bit - 1));

	return (served & wanted) && !(served & served_earlier & PROBE_HOOKS_WITH_FALLBACK);
}
