#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# trace-cmd's files against what preen recorded at the same time, and against the kernel's counts.
load ../cli/helpers
load ../cli/live
load ../cli/trace_cmd
load vm

# TRACE_CMD_GUEST may hold other options for tests/vm/boot. These make the guest count instructions:
# stalled by a busy host, the SCHED_DEADLINE thread may never show its period.
setup_file() {
	read -ra options <<<"${TRACE_CMD_GUEST:--I 3}"
	boot_guest guest trace_cmd.sh "${options[@]}" -p trace-cmd -p grep
}

# same_jobs NAME RELEASE_NS: NAME.dat has the jobs and misses of the capture NAME, with releases that
# close. The two tracers stamp an event at different moments, which can decide a narrow miss.
same_jobs() {
	local input

	step_exited "$1" 0
	for input in "$1" "$1.dat"; do
		preen jobs --json --deadline yield=15ms "$input" | jq 'sort_by(.pid, .job)' >"$input.json"
	done
	# shellcheck disable=SC2016 # for jq
	run -0 jq -nc --slurpfile own "$1.json" --slurpfile read "$1.dat.json" --argjson close "$2" '
		[$own[0], $read[0]] | transpose | map(select(
			(map([.pid, .name, .job]) | .[0] != .[1]) or
			(.[0].missed != .[1].missed and .[0].lateness * .[1].lateness < -1e12) or
			(.[0].missed == null) != (.[1].missed == null) or
			(.[0].name != "woken" and .[0].name != "yield" and
			 (.[0].release - .[1].release | fabs) > $close)))'
	assert_equal "$output" '[]'
	assert_json "$(<"$1.dat.json")" 'length == 140 and (map(select(.missed == 1)) | length) >= 5'
	# Most are a few microseconds apart. A busy host can stop the guest between the two stamps.
	assert_json "$(jq -sc 'transpose | map(.[0].response - .[1].response | fabs) | sort' \
		"$1.json" "$1.dat.json")" '.[126] < 200000'
	diff <(missing_jobs "$1") <(missing_jobs "$1.dat")
}

missing_jobs() {
	preen jobs --summary --json "$1" | jq -c 'map([.name, .missing])'
}

@test "a workload that both record has the same jobs and misses in each" {
	enter_guest guest
	same_jobs mono 0
	run -0 preen info mono.dat
	[[ $output != *preen:* ]]
}

@test "so it has on trace-cmd's default clock, which is said to make releases estimates" {
	enter_guest guest
	# That clock starts at another moment than CLOCK_MONOTONIC.
	same_jobs local 1e12
	run -0 preen info local.dat
	assert_contains "$output" "release times are estimated"
}

@test "the slices are those of trace-cmd report" {
	enter_guest guest
	for name in mono local instance overwritten; do
		assert_slices_as_reported $name.dat
	done
}

@test "the loss is the kernel's count, whether a full buffer overwrites or refuses" {
	enter_guest guest
	for name in overwritten refused; do
		lost=$(awk '/^(overrun|dropped events):/ { sum += $NF } END { print sum }' $name.stats)
		((lost > 1000))
		run -0 preen info $name.dat
		assert_contains "$output" "$name.dat: $lost records were lost"
	done
}

@test "switches that a filter left out count as possible loss" {
	enter_guest guest
	run -0 preen info filtered.dat
	assert_contains "$output" "filtered.dat: switches are missing"
	assert_contains "$output" "may have been lost"
}

@test "a clock that counts something else is refused" {
	enter_guest guest
	run -1 preen jobs counter.dat
	assert_contains "$output" "counter.dat: its clock does not count nanoseconds"
}
