#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The eBPF source on Debian's kernels, which have other hooks than the newest.
load ../cli/helpers
load ../cli/live
load vm

setup_file() {
	boot_guest 6.1 bpf.sh -k 6.1 -p cyclictest
	boot_guest 6.12 bpf.sh -k 6.12 -p cyclictest -c 4
	boot_guest rt bpf.sh -k rt -p cyclictest
}

check_kernel() {
	local thread

	enter_guest "$1"
	step_exited all 0
	assert_equal "$(unseen_switches all)" 0
	assert_switches_agree all counts
	assert_nothing_lost_or_rejected all
	(($(cut -d ' ' -f 1 counts | head -n 1) > 4000000))
	thread=$(sed -n 's/^T: 0 ( *\([0-9]*\)).*/\1/p' all.out)
	assert_json "$(tally "$thread" all/cpu*.raw all/sched*.raw)" \
		".real_time.RELEASE_END > 25 and .RELEASE_END <= 50 and .tgid < $thread"
	assert_json "$(tally all all/cpu*.raw)" '.TICK_END > 0 and .real_time.TIMER_LATENCY > 25'
	step_exited overrun 0
	assert_overrun_is_no_latency overrun
	kernel_log_is_clean
}

@test "eBPF on 6.1 agrees with the kernel's counts" {
	check_kernel 6.1
}

@test "eBPF on 6.12 agrees with the kernel's counts" {
	check_kernel 6.12
	assert_json "$(tally all all/cpu*.raw all/msg*.raw)" '.XCALL_END > 0 and .SEND_XCALL_END > 0'
}

@test "eBPF on PREEMPT_RT agrees with the kernel's counts" {
	check_kernel rt
}

@test "eBPF finds the jobs that a workload logs, on each kernel" {
	local kernel

	for kernel in 6.1 6.12 rt; do
		enter_guest $kernel
		step_exited jobs 0
		assert_jobs_agree jobs jobs.out
	done
}

@test "on PREEMPT_RT a timer that runs in a thread is a release, and the sanitizer keeps it" {
	enter_guest rt
	step_exited posix 0
	assert_json "$(preen stats posix --format json | jq -c 'map({ (.overhead): .samples }) | add')" \
		'.RELEASE > 10 and .TIMER_LATENCY > 10'
	assert_json "$(jq -c .streams posix/manifest.json)" 'map(.implausible) | add < 5'
}

@test "eBPF on 6.1 says that it has no IPIs, and makes no streams for them" {
	enter_guest 6.1
	assert_contains "$(cat all.err)" SEND_RESCHED
	assert_contains "$(cat all/manifest.json)" "no ipi_send_cpu tracepoint"
	[[ ! -e all/msg0.raw ]]
}

@test "eBPF records 8 streams in under 64 MiB" {
	enter_guest 6.12
	step_exited default 0
	assert_json "$(cat default/manifest.json)" \
		'(.streams | length) == 8 and .recorder.max_rss_bytes < 64 * 1048576 and .recorder.max_rss_bytes > 0'
}
