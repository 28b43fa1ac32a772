#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `preen explain` finds every trouble that is planted on PREEMPT_RT. The guest's clock counts
# instructions, so the host's load changes nothing.
load ../cli/helpers
load ../cli/troubles
load vm

PERIOD=10000000
# shellcheck disable=SC2034 # troubles.bash reads it
needed=3

setup_file() {
	boot_guest rt explain.sh -k rt -I 2
}

enter_trouble() {
	enter_guest rt
	step_exited "$1" 0
	assert_parts_add_up "$1"
}

@test "each trouble has its true cause and culprit" {
	local trouble

	for trouble in hog low-hog overrun budget inversion inheritance; do
		enter_trouble $trouble
		"check_${trouble//-/_}" $trouble $PERIOD
	done
	refute_contains "$(text_of inheritance)" inversion
}

@test "a timer that expires in a thread waits for a task of lower priority than its own" {
	enter_trouble low-hog-timerfd
	assert_planted low-hog-timerfd timer hog $((2 * PERIOD))
}

@test "real-time throttling is no preemption" {
	enter_trouble throttling
	assert_planted throttling throttled '' $((PERIOD / 2))
}

@test "jobs that came due while records were lost have unknown time, and no others do" {
	enter_trouble loss
	preen explain loss --task servo --worst 10000 --json >rows
	jq -e --slurpfile stalls stalls 'map(select(.cause == "unknown").release) |
		length > 0 and min > $stalls[0]' rows
	preen explain hog --worst 10000 --json | jq -e 'all(.cause != "unknown")'
}
