#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `preen explain` finds the troubles that are planted on the running kernel. A busy host or its
# hypervisor can spoil a job, so one of the three is enough here. tests/vm/explain.bats needs all.
# shellcheck disable=SC2154 # record_helpers sets $recorder
load helpers
load record_helpers
load troubles

# shellcheck disable=SC2034 # troubles.bash reads it
needed=1

setup() {
	need_bpf
	enter_scratch
}

# plant TROUBLE: about 0.2 s, a third of it in real-time threads.
plant() {
	local attempt

	for attempt in 1 2 3; do
		preen record --source bpf --sched --buffer-size 12M -o "run$attempt" -- \
			robot "$1" 4000 12 >"run$attempt.out"
		assert_parts_add_up "run$attempt"
		! "check_${1//-/_}" "run$attempt" 4000000 || return 0
	done
	fail "three recordings did not show it"
}

@test "a task of higher priority preempts" {
	plant hog
}

@test "a task of lower priority delays only the dispatch" {
	plant low-hog
}

@test "a job that runs too long leaves a backlog" {
	plant overrun
}

@test "a job that outruns its SCHED_DEADLINE budget is throttled" {
	plant budget
}

@test "a mutex without inheritance shows a priority inversion" {
	plant inversion
}

@test "a mutex with inheritance only blocks" {
	plant inheritance
}

@test "a long handler interrupts" {
	plant storm
}

@test "a long handler delays the timer" {
	plant early-storm
}
