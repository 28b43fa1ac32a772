#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A kernel setting that stands in the way is named, and takes away no more than it must.
load ../cli/helpers
load ../cli/live
load vm

setup_file() {
	boot_guest 6.12 settings.sh -k 6.12 -p setpriv
}

@test "at perf_event_paranoid 3, CAP_BPF and CAP_PERFMON record all that needs no kprobe" {
	enter_guest 6.12
	step_exited default 0
	assert_json "$(tally all default/cpu*.raw)" '.SCHED_END > 0 and (.CXS_END // 0) == 0'
	[[ -s default/sched0.raw ]]
	step_exited named 1
	assert_contains "$(<named.err)" kernel.perf_event_paranoid
}

@test "root, or perf_event_paranoid 2, gives CXS too" {
	enter_guest 6.12
	for name in root lowered; do
		step_exited $name 0
		assert_json "$(tally all $name/cpu*.raw)" '.CXS_END > 0'
	done
}

@test "with io_uring_disabled, --io uring names it, and the default does without" {
	enter_guest 6.12
	step_exited uring 1
	assert_contains "$(<uring.err)" kernel.io_uring_disabled=2
	step_exited any-io 0
	assert_manifest any-io '.io == "read"'
}
